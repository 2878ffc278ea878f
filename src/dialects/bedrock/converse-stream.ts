import type { Kind } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Delta, StreamEvent, StreamReader } from '../dialect.js';
import { OpenTexts } from '../open-texts.js';
import { blockShape, CITATION } from './shapes.js';

/** The signature of reasoning comes after its text, so all streamed reasoning is taken as signed. */
const DELTAS: { outer: string; inner?: string; kind: Kind }[] = [
  { outer: 'text', kind: 'answer' },
  { outer: 'toolUse', inner: 'input', kind: 'arguments' },
  { outer: 'reasoningContent', inner: 'text', kind: 'signed' },
];

export const isFault = (event: JsonNode): boolean => stringOf(at(event, 'type')) === 'error';

/** The events of one text block, which has no start. */
export function textEvents(contentBlockIndex: number, pieces: readonly string[]): object[] {
  const deltas = pieces.map((text) => ({ contentBlockDelta: { contentBlockIndex, delta: { text } } }));
  return [...deltas, { contentBlockStop: { contentBlockIndex } }];
}

export class ConverseReader implements StreamReader {
  complete = false;
  private readonly texts: OpenTexts;

  constructor(private readonly reply: ReplyGuard) {
    this.texts = new OpenTexts(reply);
  }

  read(event: JsonDocument): StreamEvent[] {
    const { root } = event;
    const added = at(root, 'contentBlockDelta');
    if (added) this.readDelta(event, numberOf(at(added, 'contentBlockIndex')), at(added, 'delta'));
    const stopped = at(root, 'contentBlockStop');
    if (stopped) return this.texts.close(`${numberOf(at(stopped, 'contentBlockIndex'))}/`);
    if (!at(root, 'messageStop') && !isFault(root)) return [];
    this.reply.restore(event, at(root, 'messageStop', 'additionalModelResponseFields'), {});
    this.complete = true;
    return this.flush();
  }

  /** `p` is padding, which hides the length of a token. */
  deltaOf(event: JsonDocument): Delta | undefined {
    return this.texts.soleDelta(event, at(event.root, 'contentBlockDelta', 'p'));
  }

  flush(): StreamEvent[] {
    return this.texts.close();
  }

  private readDelta(event: JsonDocument, contentBlockIndex: number | undefined, delta: JsonNode | undefined): void {
    this.reply.restore(event, at(delta, 'citation'), { ...CITATION, owner: 'assistant' });
    this.reply.restore(event, at(delta, 'toolResult'), blockShape);
    for (const { outer, inner, kind } of DELTAS) {
      const carrier = (text: string): StreamEvent => ({
        data: { contentBlockDelta: { contentBlockIndex, delta: { [outer]: inner ? { [inner]: text } : text } } },
      });
      const node = inner ? at(delta, outer, inner) : at(delta, outer);
      this.texts.push(event, node, { key: `${contentBlockIndex}/${outer}`, kind, carrier });
    }
  }
}
