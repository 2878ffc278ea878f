import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, listOf, withMembers } from '../calls/edit-json.js';

/** Vertex may stream a call's arguments value by value, each under its JSON path. */
interface StreamedCall extends Call {
  values: Map<string, string>;
}

interface Candidate {
  calls: StreamedCall[];
  hasText: boolean;
  finished: boolean;
}

const partsOf = (candidate: JsonNode): JsonNode[] => itemsOf(at(candidate, 'content', 'parts'));

function candidatesOf(chunk: JsonDocument): { index: number; node: JsonNode }[] {
  const nodes = itemsOf(at(chunk.root, 'candidates'));
  return nodes.map((node, position) => ({ index: numberOf(at(node, 'index')) ?? position, node }));
}

/** Each streamed value goes under the last name in its path, which is all that says what it is. */
function assembled({ name, arguments: whole, values }: StreamedCall): Call {
  if (values.size === 0) return { name, arguments: whole };
  const byKey = new Map<string, string[]>();
  for (const [path, value] of values) {
    const key = path.split(/[.[\]'"]+/).findLast((step) => /\D/.test(step)) ?? '';
    if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  const streamed = JSON.stringify(
    Object.fromEntries([...byKey].map(([key, all]) => [key, all[1] ? all : all.join('')])),
  );
  return { name, arguments: /^(?:\{\s*\})?$/.test(whole) ? streamed : listOf([whole, streamed]) };
}

/** Reads chunks, and whole replies too, since they have the same form. */
class CandidateCalls implements CallReader {
  private readonly candidates = new Map<number, Candidate>();

  get finished(): boolean {
    return [...this.candidates.values()].every(({ finished }) => finished);
  }

  turns(): ReadonlyMap<number, CallTurn> {
    return new Map([...this.candidates].map(([index, one]) => [index, { ...one, calls: one.calls.map(assembled) }]));
  }

  skips(chunk: JsonDocument): boolean {
    return !chunk.source.includes('functionCall');
  }

  read(chunk: JsonDocument): EventRole {
    if (at(chunk.root, 'error')) return { ends: 'error' };
    const lanes: number[] = [];
    let call = false;
    for (const { index, node } of candidatesOf(chunk)) {
      const candidate = this.candidates.get(index) ?? { calls: [], hasText: false, finished: false };
      this.candidates.set(index, candidate);
      candidate.finished ||= Boolean(stringOf(at(node, 'finishReason')));
      for (const part of partsOf(node)) readPart(chunk, part, candidate);
      call ||= candidate.calls.length > 0;
      lanes.push(index);
    }
    return { call, lanes };
  }

  /** The SDK forgets a reply that has a chunk without parts, so a chunk that held only calls goes altogether. */
  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const lastChunks = new Map(
      held.flatMap((chunk) => candidatesOf(chunk).map(({ index }) => [index, chunk] as const)),
    );
    return held.flatMap((chunk) => {
      const all = candidatesOf(chunk);
      const kept = all.flatMap(({ index, node }) => {
        if (!explanations.has(index)) return chunk.sourceOf(node);
        return withoutCalls(chunk, node, lastChunks.get(index) === chunk ? explanations.get(index) : undefined);
      });
      if (all.length === 0) return { data: chunk.source };
      return kept.length === 0 ? [] : { data: withMembers(chunk, chunk.root, { candidates: listOf(kept) }) };
    });
  }
}

function readPart(chunk: JsonDocument, part: JsonNode, candidate: Candidate): void {
  const piece = at(part, 'functionCall');
  if (piece?.kind !== 'object') {
    candidate.hasText ||= Boolean(stringOf(at(part, 'text'))) && !booleanOf(at(part, 'thought'));
    return;
  }
  const name = stringOf(at(piece, 'name')) ?? '';
  const whole = argumentsOf(chunk, at(piece, 'args'));
  let call = candidate.calls.at(-1);
  if (!call || name || whole) {
    call = { name, arguments: whole, values: new Map() };
    candidate.calls.push(call);
  }
  for (const argument of itemsOf(at(piece, 'partialArgs'))) {
    const path = stringOf(at(argument, 'jsonPath')) ?? '';
    const value = argumentsOf(chunk, at(argument, 'stringValue') ?? at(argument, 'numberValue'));
    call.values.set(path, (call.values.get(path) ?? '') + value);
  }
}

/** A call's signature goes with it: only a function call needs one. The explanation, if given, ends the candidate. */
function withoutCalls(chunk: JsonDocument, candidate: JsonNode, explanation: string | undefined): string[] {
  const parts = partsOf(candidate).flatMap((part) => (at(part, 'functionCall') ? [] : chunk.sourceOf(part)));
  if (explanation !== undefined) parts.push(JSON.stringify({ text: explanation }));
  if (parts.length === 0) return [];
  const changes = {
    content: withMembers(chunk, at(candidate, 'content'), { role: '"model"', parts: listOf(parts) }),
    finishReason: explanation === undefined ? undefined : '"STOP"',
    finishMessage: undefined,
    logprobsResult: undefined,
  };
  return [withMembers(chunk, candidate, changes)];
}

export const CALLS: CallDialect = {
  checkWhole(reply, judge) {
    const reader = new CandidateCalls();
    reader.read(reply);
    const explanations = judge.explainAll(reader.turns());
    return explanations.size > 0 ? reader.withhold([reply], explanations)[0]?.data : undefined;
  },
  reader: () => new CandidateCalls(),
};
