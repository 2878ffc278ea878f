import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import { listOf, withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';
import { messageItem } from './answer.js';
import { answeredId, callOf, explanationId, type ItemCall, typeOf } from './call-items.js';

/** The items of one response, as its snapshots and events show them. */
export class Output {
  /** By their index. */
  private readonly types = new Map<number, string>();
  private readonly callsAt = new Map<number, ItemCall>();
  private readonly answered = new Set<string | undefined>();
  private readonly byId = new Map<string, ItemCall>();
  private responseId: string | undefined;
  private conversation: string | undefined;
  private failed = false;

  constructor(private readonly judge: CallJudge) {}

  /** A call whose result is in the same response was run by the provider. */
  get turn(): { calls: ItemCall[]; hasText: boolean } {
    const calls = [...this.byId.values()].filter(({ id }) => !this.answered.has(id));
    return { calls, hasText: [...this.types.values()].includes('message') };
  }

  get id(): string {
    return explanationId(this.responseId, this.turn.calls[0]);
  }

  callAt(index: number | undefined): ItemCall | undefined {
    return index === undefined ? undefined : this.callsAt.get(index);
  }

  add(document: JsonDocument, item: JsonNode | undefined, index: number): ItemCall | undefined {
    const call = callOf(document, item);
    if (!this.types.has(index)) this.types.set(index, typeOf(item));
    this.answered.add(answeredId(item));
    if (!call) return undefined;
    this.callsAt.set(index, call);
    this.byId.set(call.id || `${index}`, call);
    return call;
  }

  /** Returns whether the snapshot holds a call. */
  addSnapshot(document: JsonDocument, response: JsonNode | undefined): boolean {
    this.responseId ??= stringOf(at(response, 'id'));
    this.conversation ??= this.judge.stored.conversation ?? stringOf(at(response, 'conversation', 'id'));
    this.failed = stringOf(at(response, 'status')) === 'failed';
    return itemsOf(at(response, 'output')).filter((item, index) => this.add(document, item, index)).length > 0;
  }

  /** A failed response adds nothing to its conversation. */
  noteTaken(): void {
    if (!this.failed) this.judge.noteAnswered();
  }

  keep(explanation: string): void {
    const { id } = this;
    const calls = this.turn.calls.map(({ id, type }) => ({ id, type }));
    // A request that names only our message does not bring the calls with it.
    this.judge.keep({ id, calls: [], explanation }, [id]);
    this.judge.keep({ id, calls, explanation }, [this.responseId, this.failed ? undefined : this.conversation]);
  }

  /** Where the items stand once the calls are withheld, and where the explanation does. */
  places(): Places {
    const indexes = [...this.types.keys()].sort((a, b) => a - b);
    return placesOf(
      indexes.map((index) => ({ index, type: this.types.get(index), call: this.isOpen(this.callAt(index)) })),
    );
  }

  /** The snapshot without the calls, and with the explanation if one is given. */
  rewrite(document: JsonDocument, response: JsonNode | undefined, explanation: string | undefined): string {
    const items = itemsOf(at(response, 'output'));
    const { moved, first } = placesOf(
      items.map((item, index) => ({ index, type: typeOf(item), call: this.isOpen(callOf(document, item)) })),
    );
    const output = items.filter((_, index) => moved.has(index)).map((item) => document.sourceOf(item));
    if (explanation !== undefined) output.splice(first, 0, JSON.stringify(messageItem(this.id, explanation)));
    return withMembers(document, response, { output: listOf(output) });
  }

  private isOpen(call: ItemCall | undefined): boolean {
    return call !== undefined && !this.answered.has(call.id);
  }
}

interface Places {
  /** The new index of each item that stays. */
  moved: Map<number, number>;
  first: number;
}

/** The explanation takes the first call's place. Reasoning that led to a later call goes, as nothing would follow it. */
function placesOf(items: readonly { index: number; type: string | undefined; call: boolean }[]): Places {
  const found = items.findIndex(({ call }) => call);
  const first = found < 0 ? items.length : found;
  const later: number[] = [];
  let beforeCall = false;
  for (const { index, type, call } of items.slice(first).reverse()) {
    beforeCall = call || (beforeCall && type === 'reasoning');
    if (!beforeCall) later.push(index);
  }
  const moved = new Map(items.slice(0, first).map(({ index }) => [index, index]));
  for (const [position, index] of later.reverse().entries()) moved.set(index, first + 1 + position);
  return { moved, first };
}
