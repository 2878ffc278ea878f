import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, withMembers } from '../calls/edit-json.js';

/** Chat has its fields in `message`, and generate at the top. */
const holderOf = ({ root }: JsonDocument): JsonNode => at(root, 'message') ?? root;
const textOf = (line: JsonDocument): string =>
  stringOf(at(line.root, 'message', 'content') ?? at(line.root, 'response')) ?? '';
const saysMore = (line: JsonDocument): boolean => Boolean(textOf(line) || stringOf(at(holderOf(line), 'thinking')));

function callsIn(line: JsonDocument): Call[] {
  return itemsOf(at(holderOf(line), 'tool_calls')).map((call) => ({
    name: stringOf(at(call, 'function', 'name')) ?? '',
    arguments: argumentsOf(line, at(call, 'function', 'arguments')),
  }));
}

/** The line with this text and no calls. Logprobs may spell the calls out. */
function withText(line: JsonDocument, text: string): string {
  const message = at(line.root, 'message');
  const content = JSON.stringify(text);
  return withMembers(line, line.root, {
    ...(message ? { message: withMembers(line, message, { content, tool_calls: undefined }) } : { response: content }),
    ...(at(line.root, 'done_reason') && { done_reason: '"stop"' }),
    tool_calls: undefined,
    logprobs: undefined,
  });
}

class LineCalls implements CallReader {
  private readonly turn = { calls: [] as Call[], hasText: false };

  turns(): ReadonlyMap<number, CallTurn> {
    return new Map([[0, this.turn]]);
  }

  read(line: JsonDocument): EventRole {
    if (at(line.root, 'error')) return { ends: 'error' };
    const calls = callsIn(line);
    for (const call of calls) this.turn.calls.push(call);
    this.turn.hasText ||= textOf(line) !== '';
    const ends = booleanOf(at(line.root, 'done')) ? 'complete' : undefined;
    return { call: calls.length > 0, lanes: calls.length === 0 || saysMore(line) ? [0] : [], ends };
  }

  /** Many clients take no text from the last line, so the explanation goes where the last call stood. */
  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const carrier = held.findLast((line) => saysMore(line) || callsIn(line).length > 0);
    return held
      .filter((line) => line === carrier || line === held.at(-1) || saysMore(line))
      .map((line) => ({ data: withText(line, textOf(line) + (line === carrier ? explanations.get(0) : '')) }));
  }
}

export const CALLS: CallDialect = {
  checkWhole(reply, judge) {
    const explanation = judge.explain({ calls: callsIn(reply), hasText: textOf(reply) !== '' });
    return explanation === undefined ? undefined : withText(reply, textOf(reply) + explanation);
  },
  reader: () => new LineCalls(),
};
