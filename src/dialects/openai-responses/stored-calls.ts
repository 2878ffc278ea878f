import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode } from '../../wire/json-nodes.js';
import { listOf, withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';
import { messageItem } from './answer.js';
import { answeredId, callOf, explanationId, type ItemCall, isNotRunItem } from './call-items.js';

/**
 * Takes withheld calls out of a list of stored items, or replaces a single one. A call whose result is beside it is
 * history. Any other is checked, since its response may have run in the background and never been fetched.
 */
export function checkStoredItems(reply: JsonDocument, judge: CallJudge): string | undefined {
  const list = at(reply.root, 'data');
  if (list?.kind !== 'array') {
    const call = judge.holds ? callOf(reply, reply.root) : undefined;
    return call && explanationOf(call, judge);
  }
  const items = itemsOf(list);
  const results = new Map(items.map((item) => [answeredId(item), item]));
  const shown = (item: JsonNode): string[] => {
    const call = callOf(reply, item);
    const result = call ? results.get(call.id) : item;
    // The explanation was stored together with our results.
    if (result && isNotRunItem(reply, result)) return [];
    if (!call || !judge.holds) return [reply.sourceOf(item)];
    const earlier = judge.withheldEarlier(call.id);
    if (earlier && (earlier.answered || earlier.calls[0]?.id !== call.id)) return [];
    return [(result ? undefined : explanationOf(call, judge)) ?? reply.sourceOf(item)];
  };
  const data = items.flatMap(shown);
  const same = data.length === items.length && items.every((item, index) => data[index] === reply.sourceOf(item));
  return same ? undefined : withMembers(reply, reply.root, { data: listOf(data) });
}

function explanationOf(call: ItemCall, judge: CallJudge): string | undefined {
  const explanation = judge.explain({ calls: [call], hasText: false });
  const id = judge.withheldEarlier(call.id)?.id ?? explanationId(undefined, call);
  return explanation === undefined ? undefined : JSON.stringify(messageItem(id, explanation));
}
