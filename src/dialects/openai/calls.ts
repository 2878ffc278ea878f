import type { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, listOf, withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';

const NO_CALLS = { tool_calls: undefined, function_call: undefined };
/** Where the one call of the older `function_call` form is kept among the others. */
const LEGACY_INDEX = -1;

export const SSE_COMMENT = ': held\n\n';

/** The calls of a message, or the pieces of calls in a delta. */
function callsIn(document: JsonDocument, message: JsonNode | undefined): (Call & { index: number })[] {
  const callOf = (node: JsonNode | undefined, index: number, id?: string): Call & { index: number } => ({
    index,
    id,
    name: stringOf(at(node, 'name')) ?? '',
    arguments: argumentsOf(document, at(node, 'arguments') ?? at(node, 'input')),
  });
  const calls = itemsOf(at(message, 'tool_calls')).map((call, position) =>
    callOf(
      isPresent(at(call, 'function')) ? at(call, 'function') : at(call, 'custom'),
      numberOf(at(call, 'index')) ?? position,
      stringOf(at(call, 'id')),
    ),
  );
  const legacy = at(message, 'function_call');
  if (isPresent(legacy)) calls.push(callOf(legacy, LEGACY_INDEX));
  return calls;
}

/** Some compatible servers write the content as a list of parts. */
function hasText(message: JsonNode | undefined): boolean {
  const content = at(message, 'content');
  return Boolean(stringOf(content)) || itemsOf(content).length > 0;
}

/** The message with the explanation in place of its calls, if they are withheld. */
function checkMessage(document: JsonDocument, message: JsonNode | undefined, judge: CallJudge): string | undefined {
  const text = judge.explain({ calls: callsIn(document, message), hasText: hasText(message) });
  if (text === undefined) return undefined;
  const own = at(message, 'content');
  const content =
    own?.kind === 'array'
      ? listOf([...own.items.map((part) => document.sourceOf(part)), JSON.stringify({ type: 'text', text })])
      : JSON.stringify((stringOf(own) ?? '') + text);
  return withMembers(document, message, { ...NO_CALLS, content });
}

function checkWhole(document: JsonDocument, judge: CallJudge): string | undefined {
  // A stored completion was reported when it was written.
  if (judge.stored.fetches && !judge.holds) return undefined;
  for (const choice of itemsOf(at(document.root, 'choices'))) {
    const message = checkMessage(document, at(choice, 'message'), judge);
    // Logprobs may spell out the calls.
    if (message)
      document.replace(choice, withMembers(document, choice, { message, logprobs: 'null', finish_reason: '"stop"' }));
  }
  const stored = itemsOf(at(document.root, 'data'));
  const answered = new Set(stored.flatMap((message) => stringOf(at(message, 'tool_call_id')) ?? []));
  for (const message of stored) {
    if (callsIn(document, message).every(({ id = '' }) => answered.has(id))) continue;
    const other = checkMessage(document, message, judge);
    if (other) document.replace(message, other);
  }
  return document.changed ? document.toString() : undefined;
}

interface Choice {
  calls: Call[];
  byIndex: Map<number, Call>;
  hasText: boolean;
  finished: boolean;
}

const indexOf = (choice: JsonNode): number => numberOf(at(choice, 'index')) ?? 0;
const choicesOf = (event: JsonDocument): JsonNode[] => itemsOf(at(event.root, 'choices'));
const finishes = (choice: JsonNode): boolean => Boolean(stringOf(at(choice, 'finish_reason')));

/** Whether a delta has more than calls in it, such as text or the role. */
function hasMore(delta: JsonNode | undefined): boolean {
  const members = delta?.kind === 'object' ? delta.members : [];
  return members.some(({ key, value }) => !(key.value in NO_CALLS) && isPresent(value) && stringOf(value) !== '');
}

class ChunkCalls implements CallReader {
  growing: Call | undefined;
  private readonly choices = new Map<number, Choice>();

  get finished(): boolean {
    return [...this.choices.values()].every(({ finished }) => finished);
  }

  turns(): ReadonlyMap<number, Choice> {
    return this.choices;
  }

  read(event: JsonDocument): EventRole {
    this.growing = undefined;
    if (isPresent(at(event.root, 'error'))) return { ends: 'error' };
    const lanes: number[] = [];
    let call = false;
    for (const node of choicesOf(event)) {
      const index = indexOf(node);
      const choice = this.choices.get(index) ?? { calls: [], byIndex: new Map(), hasText: false, finished: false };
      this.choices.set(index, choice);
      const delta = at(node, 'delta');
      const pieces = callsIn(event, delta);
      for (const piece of pieces) this.add(choice, piece);
      choice.hasText ||= hasText(delta);
      choice.finished ||= finishes(node);
      call ||= pieces.length > 0 || (choice.finished && choice.calls.length > 0);
      // Text has a field of its own, so it need not wait behind a chunk that holds only calls.
      if (pieces.length === 0 || hasMore(delta)) lanes.push(index);
    }
    return { call, lanes };
  }

  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const endings = [...explanations].map(([index, content]) => {
      const own = (event: JsonDocument): JsonNode[] => choicesOf(event).filter((one) => indexOf(one) === index);
      const last = held.findLast((event) => own(event).some(finishes)) ?? held.findLast((event) => own(event)[0]);
      return { index, content, last };
    });
    return held.flatMap((event) => {
      const all = choicesOf(event);
      if (!all.some((choice) => explanations.has(indexOf(choice)))) return { data: event.source };
      const kept = all.flatMap((one) =>
        explanations.has(indexOf(one)) ? withoutCalls(event, one) : event.sourceOf(one),
      );
      const ending = endings.filter(({ last }) => last === event);
      const chunks = [
        kept,
        ending.map(({ index, content }) => JSON.stringify({ index, delta: { content }, finish_reason: null })),
        ending.map(({ index }) => JSON.stringify({ index, delta: {}, finish_reason: 'stop' })),
      ].filter((choices) => choices.length > 0);
      return chunks.map((choices) => ({
        data: withMembers(event, event.root, {
          choices: listOf(choices),
          ...(choices !== chunks.at(-1) && { usage: undefined }),
        }),
      }));
    });
  }

  private add({ calls, byIndex }: Choice, piece: Call & { index: number }): void {
    let call = byIndex.get(piece.index);
    // Some servers give every call the same index.
    if (!call || (piece.name && piece.id && piece.id !== call.id)) {
      call = { id: piece.id, name: '', arguments: '' };
      calls.push(call);
      byIndex.set(piece.index, call);
    }
    if (piece.name !== call.name) call.name += piece.name;
    call.arguments += piece.arguments;
    if (piece.arguments !== '') this.growing = call;
  }
}

/** What is left of a chunk's choice without its calls and its end, if anything. */
function withoutCalls(event: JsonDocument, choice: JsonNode): string[] {
  const delta = at(choice, 'delta');
  if (!delta && !finishes(choice)) return [event.sourceOf(choice)];
  if (!hasMore(delta)) return [];
  const changes = { delta: withMembers(event, delta, NO_CALLS), logprobs: undefined, finish_reason: 'null' };
  return [withMembers(event, choice, changes)];
}

export const CHAT_CALLS: CallDialect = { checkWhole, reader: () => new ChunkCalls(), keepAlive: SSE_COMMENT };
