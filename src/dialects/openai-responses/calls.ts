import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';
import { SSE_COMMENT } from '../openai/calls.js';
import { messageEvents } from './answer.js';
import { answeredId, typeOf } from './call-items.js';
import { Output } from './output.js';
import { checkStoredItems } from './stored-calls.js';

const UNFINISHED = new Set(['queued', 'in_progress']);
const TERMINAL = new Set(['response.completed', 'response.incomplete', 'response.failed']);
const IN_ORDER: EventRole = { lanes: [0] };

function checkWhole(reply: JsonDocument, judge: CallJudge): string | undefined {
  const { root } = reply;
  if (at(root, 'output')?.kind !== 'array' || answeredId(root) !== undefined) return checkStoredItems(reply, judge);
  const output = new Output(judge);
  const hasCalls = output.addSnapshot(reply, root);
  output.noteTaken();
  if (!hasCalls) return undefined;
  // The calls of a background response are checked together, once it has finished.
  if (UNFINISHED.has(stringOf(at(root, 'status')) ?? ''))
    return judge.holds ? output.rewrite(reply, root, undefined) : undefined;
  // Any other response was reported when it was written.
  if (judge.stored.fetches && !judge.holds && !booleanOf(at(root, 'background'))) return undefined;
  const explanation = judge.explain(output.turn);
  if (explanation === undefined) return undefined;
  output.keep(explanation);
  return output.rewrite(reply, root, explanation);
}

class EventCalls implements CallReader {
  private readonly output: Output;

  constructor(judge: CallJudge) {
    this.output = new Output(judge);
  }

  turns(): ReadonlyMap<number, CallTurn> {
    return new Map([[0, this.output.turn]]);
  }

  /** A finished item repeats all its deltas. */
  skips({ root }: JsonDocument): boolean {
    return typeOf(root).endsWith('.delta');
  }

  read(event: JsonDocument): EventRole {
    const { root } = event;
    const type = typeOf(root);
    const index = numberOf(at(root, 'output_index'));
    if (type === 'error') return { ends: 'error' };
    if (index === undefined) {
      const response = at(root, 'response');
      const call = response !== undefined && this.output.addSnapshot(event, response);
      if (!TERMINAL.has(type)) return { ...IN_ORDER, call };
      this.output.noteTaken();
      return { call, ends: 'complete' };
    }
    if (type.startsWith('response.output_item.')) this.output.add(event, at(root, 'item'), index);
    const call = this.output.callAt(index);
    if (!call) return IN_ORDER;
    // The finished item replaces this, if it comes.
    call.arguments += stringOf(at(root, 'delta')) ?? '';
    return { ...IN_ORDER, call: true };
  }

  /** The events are numbered anew from the first that was held. A resumed stream is read from its start, and agrees. */
  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const { output } = this;
    const explanation = explanations.get(0) ?? '';
    output.keep(explanation);
    const { moved, first } = output.places();
    const events: RawEvent[] = [];
    const start = numberOf(at(held[0]?.root, 'sequence_number')) ?? 0;
    const add = (event: JsonDocument, changes: Record<string, string>): void => {
      const data = withMembers(event, event.root, { ...changes, sequence_number: `${start + events.length}` });
      events.push({ name: typeOf(event.root), data });
    };
    const indexOf = ({ root }: JsonDocument): number | undefined => numberOf(at(root, 'output_index'));
    // Items must be announced in order.
    const explainBefore = held.find((event) => (moved.get(indexOf(event) ?? -1) ?? -1) > first) ?? held.at(-1);
    for (const event of held) {
      for (const own of event === explainBefore ? messageEvents(output.id, first, [explanation]) : [])
        events.push({ name: own.type, data: JSON.stringify({ ...own, sequence_number: start + events.length }) });
      const index = indexOf(event);
      const response = at(event.root, 'response');
      const isLast = event === held.at(-1);
      if (response) add(event, { response: output.rewrite(event, response, isLast ? explanation : undefined) });
      else if (index === undefined) add(event, {});
      else if (moved.has(index)) add(event, { output_index: `${moved.get(index)}` });
    }
    return events;
  }
}

export const CALLS: CallDialect = { checkWhole, reader: (judge) => new EventCalls(judge), keepAlive: SSE_COMMENT };
