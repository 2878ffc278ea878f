import { ARGUMENTS, type Kind, object } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, itemsOf, type JsonNode, type JsonObject, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Delta, StreamEvent, StreamReader } from '../dialect.js';
import { moveOffsets } from '../offsets.js';
import { OpenTexts } from '../open-texts.js';
import { PART } from './shapes.js';
import { type PartPiece, piecesOfParts } from './stream-parts.js';

/** The strings of a chunk's `delta`, with the key of each that stands one level down. Compatible servers add reasoning. */
const DELTA_STRINGS = new Map<string, { kind: Kind; inner?: string }>([
  ['content', { kind: 'answer' }],
  ['refusal', { kind: 'text' }],
  ['reasoning_content', { kind: 'text' }],
  ['reasoning', { kind: 'text' }],
  ['audio', { kind: 'text', inner: 'transcript' }],
  ['function_call', { kind: 'arguments', inner: 'arguments' }],
]);

const CALL_STRINGS = [
  ['function', 'arguments', 'arguments'],
  ['custom', 'input', 'command'],
] as const;

/** One choice of one chunk. */
interface Choice {
  event: JsonDocument;
  index: number;
  last: boolean;
}

/** Reads the chunks of Chat Completions and of the older Completions. */
export class ChunkReader implements StreamReader {
  private readonly texts: OpenTexts;
  private readonly finished = new Map<number, boolean>();
  /** The id of the latest call at each index of each choice. */
  private readonly callIds = new Map<string, string>();
  private failed = false;
  private linked = false;

  constructor(private readonly reply: ReplyGuard) {
    this.texts = new OpenTexts(reply);
  }

  get complete(): boolean {
    return this.failed || (this.finished.size > 0 && [...this.finished.values()].every(Boolean));
  }

  read(event: JsonDocument): StreamEvent[] {
    if (isPresent(at(event.root, 'error'))) {
      this.failed = true;
      return this.flush();
    }
    const id = this.linked ? undefined : stringOf(at(event.root, 'id'));
    if (id) {
      this.reply.link({ id, kind: 'reply' });
      this.linked = true;
    }
    const added: StreamEvent[] = [];
    for (const choice of itemsOf(at(event.root, 'choices'))) added.push(...this.readChoice(event, choice));
    return added;
  }

  deltaOf(event: JsonDocument): Delta | undefined {
    // An annotation's offsets depend on all the text before it.
    if (event.source.includes('"url_citation"')) return undefined;
    return this.texts.soleDelta(event, at(event.root, 'obfuscation'));
  }

  flush(): StreamEvent[] {
    return this.texts.close();
  }

  private readChoice(event: JsonDocument, node: JsonNode): StreamEvent[] {
    const index = numberOf(at(node, 'index')) ?? 0;
    const choice = { event, index, last: Boolean(stringOf(at(node, 'finish_reason'))) };
    // Azure sends filter results for a choice even after it has finished.
    this.finished.set(index, choice.last || this.finished.get(index) === true);
    const delta = at(node, 'delta');
    const before = delta?.kind === 'object' ? this.readDelta(choice, delta) : [];
    if (delta?.kind !== 'object') this.push(choice, at(node, 'text'), 'text', 'text', (text) => ({ text }));
    return [...before, ...(choice.last ? this.texts.close(`${index}/`) : this.closeOvertaken(index, delta))];
  }

  private readDelta(choice: Choice, delta: JsonObject): StreamEvent[] {
    const { event, index, last } = choice;
    const before: StreamEvent[] = [];
    for (const annotation of itemsOf(at(delta, 'annotations'))) {
      const answer = this.texts.written(`${choice.index}/content`) + (stringOf(at(delta, 'content')) ?? '');
      this.reply.restore(choice.event, annotation, object({}));
      moveOffsets(choice.event, at(annotation, 'url_citation'), answer, this.reply);
    }
    for (const { key, value } of delta.members) {
      const name = key.value;
      const known = DELTA_STRINGS.get(name);
      const text = known?.inner ? at(value, known.inner) : value;
      if (name === 'tool_calls') {
        this.readCalls(choice, itemsOf(value));
      } else if (name === 'content' && value.kind === 'array') {
        for (const piece of piecesOfParts(value.items, last)) before.push(...this.readPiece(choice, piece));
      } else if (known && text?.kind === 'string') {
        const { kind, inner } = known;
        this.push(choice, text, name, kind, (held) => ({ delta: { [name]: inner ? { [inner]: held } : held } }));
      } else if (name !== 'annotations' && name !== 'images') {
        const carrier = (other: object): StreamEvent => chunkLike(event, { index, delta: other, finish_reason: null });
        this.texts.pushUnknown(event, { key: `${index}/`, name, value, carrier }, last);
      }
    }
    return before;
  }

  /** Returns the held text that must come before the piece. */
  private readPiece(choice: Choice, { node, strand, last, ends }: PartPiece): StreamEvent[] {
    const before = ends.flatMap((name) => this.texts.close(`${choice.index}/${name}`));
    if (!strand) this.reply.restore(choice.event, node, PART);
    else this.push({ ...choice, last }, node, strand.name, strand.kind, (text) => ({ delta: strand.delta(text) }));
    return before;
  }

  private readCalls(choice: Choice, calls: readonly JsonNode[]): void {
    for (const [position, call] of calls.entries()) {
      const index = numberOf(at(call, 'index')) ?? position;
      // Mistral may give every call the same index. As in `calls.ts`, a new one brings a name and another id.
      const place = `${choice.index}/${index}`;
      const id = stringOf(at(call, 'id'));
      if (!this.callIds.has(place) || (id && stringOf(at(call, 'function', 'name')))) this.callIds.set(place, id ?? '');
      for (const [outer, inner, kind] of CALL_STRINGS) {
        const given = at(call, outer, inner);
        if (given?.kind === 'object') this.reply.restore(choice.event, given, { ...ARGUMENTS, owner: 'assistant' });
        this.push(choice, given, `calls/${index}/${this.callIds.get(place)}`, kind, (text) => ({
          delta: { tool_calls: [{ index, [outer]: { [inner]: text } }] },
        }));
      }
    }
  }

  /** Clients take a string to be over when the next kind begins, so its held text cannot wait for the end. */
  private closeOvertaken(index: number, delta: JsonNode | undefined): StreamEvent[] {
    if (this.texts.size < 2 || stringOf(at(delta, 'reasoning')) || stringOf(at(delta, 'reasoning_content'))) return [];
    if (stringOf(at(delta, 'content'))) return this.texts.close(`${index}/reasoning`);
    if (itemsOf(at(delta, 'tool_calls')).length === 0 || itemsOf(at(delta, 'content')).length > 0) return [];
    return [...this.texts.close(`${index}/reasoning`), ...this.texts.close(`${index}/content`)];
  }

  private push(
    { event, index, last }: Choice,
    node: JsonNode | undefined,
    name: string,
    kind: Kind,
    wrap: (text: string) => object,
  ): void {
    const carrier = (text: string): StreamEvent => chunkLike(event, { index, ...wrap(text), finish_reason: null });
    this.texts.push(event, node, { key: `${index}/${name}`, kind, carrier }, last);
  }
}

/** A chunk of the same reply as `event`, with one choice. */
function chunkLike(event: JsonDocument, choice: object): StreamEvent {
  const { id, object, created, model } = JSON.parse(event.source) as Record<string, unknown>;
  return { data: { id, object, created, model, choices: [choice] } };
}
