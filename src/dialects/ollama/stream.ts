import { createHash } from 'node:crypto';
import type { Reference } from '../../pipeline/chains.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, canonicalJson, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Delta, StreamEvent, StreamReader } from '../dialect.js';
import { OpenTexts } from '../open-texts.js';
import { TOOL_CALL } from './shapes.js';

const STRINGS = [
  ['thinking', 'text'],
  ['content', 'answer'],
  ['response', 'answer'],
] as const;
const KNOWN = new Set([...STRINGS.map(([key]) => key), 'tool_calls', 'images']);

/** The token ids in `context` stand for earlier turns, as another API's response id does. */
export function contextReferences(context: JsonNode | undefined): Reference[] {
  if (context?.kind !== 'array' || context.items.length === 0) return [];
  return [{ id: createHash('sha256').update(canonicalJson(context)).digest('hex'), kind: 'optional' }];
}

/** Reads the lines of chat and generate. A whole reply has the form of a last line. */
export class LineReader implements StreamReader {
  complete = false;
  private readonly texts: OpenTexts;

  constructor(
    private readonly reply: ReplyGuard,
    private readonly whole = false,
  ) {
    this.texts = new OpenTexts(reply);
  }

  read(event: JsonDocument): StreamEvent[] {
    const { root } = event;
    this.complete ||= this.whole || booleanOf(at(root, 'done')) === true || at(root, 'error') !== undefined;
    const message = at(root, 'message');
    // Thinking is over when the answer begins, and both are when a tool is called.
    const calling = itemsOf(at(message, 'tool_calls')).length > 0;
    const answering = Boolean(stringOf(at(message, 'content') ?? at(root, 'response')));
    for (const [key, kind] of STRINGS) {
      const carrier = (text: string): StreamEvent => lineLike(event, { [key]: text });
      this.texts.push(
        event,
        at(message ?? root, key),
        { key, kind, carrier },
        this.complete || calling || (answering && key === 'thinking'),
      );
    }
    for (const { key, value } of message?.kind === 'object' ? message.members : []) {
      if (KNOWN.has(key.value)) continue;
      const carrier = (held: object): StreamEvent => lineLike(event, held);
      this.texts.pushUnknown(event, { key: 'message/', name: key.value, value, carrier }, this.complete);
    }
    this.reply.restore(event, at(message ?? root, 'tool_calls'), TOOL_CALL);
    this.reply.restore(event, at(root, '_debug_info'), {});
    for (const reference of contextReferences(at(root, 'context'))) this.reply.link(reference);
    if (this.complete || calling) return this.flush();
    return answering ? this.texts.close('thinking') : [];
  }

  deltaOf(event: JsonDocument): Delta | undefined {
    return this.texts.soleDelta(event, at(event.root, 'created_at'));
  }

  flush(): StreamEvent[] {
    return this.texts.close();
  }
}

/** A line of the same reply as `event`, with just these strings. */
function lineLike(event: JsonDocument, strings: object): StreamEvent {
  const { model, created_at, message } = JSON.parse(event.source) as Record<string, unknown>;
  const piece = message ? { message: { role: 'assistant', content: '', ...strings } } : { response: '', ...strings };
  return { data: { model, created_at, ...piece, done: false } };
}
