import type { Kind } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Delta, StreamEvent, StreamReader } from '../dialect.js';
import { OpenTexts } from '../open-texts.js';
import { ASSISTANT_BLOCK, CITATION, MESSAGE } from './shapes.js';

/** A thinking block's signature comes after its text, so all streamed thinking is taken as signed. */
const DELTAS: Record<string, { field: string; kind: Kind }> = {
  text_delta: { field: 'text', kind: 'answer' },
  input_json_delta: { field: 'partial_json', kind: 'arguments' },
  thinking_delta: { field: 'thinking', kind: 'signed' },
  compaction_delta: { field: 'content', kind: 'signed' },
};

/** A compaction block stands for the turns before it, which the client may then drop. */
export function summariesIn(content: JsonNode | undefined): Reference[] {
  return itemsOf(content).flatMap((block) => {
    const id = stringOf(at(block, 'type')) === 'compaction' && stringOf(at(block, 'content'));
    return id ? [{ id, kind: 'summary' as const }] : [];
  });
}

export function restoreMessage(document: JsonDocument, message: JsonNode | undefined, reply: ReplyGuard): void {
  reply.restore(document, message, MESSAGE);
  for (const summary of summariesIn(at(message, 'content'))) reply.link(summary);
  for (const id of [stringOf(at(message, 'id')), stringOf(at(message, 'container', 'id'))]) {
    if (id) reply.link({ id, kind: 'optional' });
  }
}

export class MessageReader implements StreamReader {
  complete = false;
  private readonly texts: OpenTexts;

  constructor(private readonly reply: ReplyGuard) {
    this.texts = new OpenTexts(reply);
  }

  read(event: JsonDocument): StreamEvent[] {
    const { root } = event;
    const index = numberOf(at(root, 'index'));
    switch (stringOf(at(root, 'type'))) {
      case 'message_start':
        restoreMessage(event, at(root, 'message'), this.reply);
        return [];
      case 'content_block_start':
        this.startBlock(event, index, at(root, 'content_block'));
        return [];
      case 'content_block_delta':
        this.readDelta(event, index, stringOf(at(root, 'delta', 'type')) ?? '', at(root, 'delta'));
        return [];
      case 'content_block_stop': {
        const summary = this.texts.written(`${index}/compaction_delta`);
        if (summary) this.reply.link({ id: summary, kind: 'summary' });
        return this.texts.close(`${index}/`);
      }
      case 'message_delta':
        restoreMessage(event, at(root, 'delta'), this.reply);
        return this.flush();
      case 'message_stop':
      case 'error':
        this.complete = true;
        return this.flush();
      default:
        return [];
    }
  }

  deltaOf(event: JsonDocument): Delta | undefined {
    return this.texts.soleDelta(event);
  }

  flush(): StreamEvent[] {
    return this.texts.close();
  }

  private startBlock(event: JsonDocument, index: number | undefined, block: JsonNode | undefined): void {
    const type = stringOf(at(block, 'type'));
    // The start of a text may already hold its first characters.
    if (type === 'text' || type === 'thinking') this.readDelta(event, index, `${type}_delta`, block);
    else this.reply.restore(event, block, ASSISTANT_BLOCK);
  }

  private readDelta(event: JsonDocument, index: number | undefined, type: string, delta: JsonNode | undefined): void {
    this.reply.restore(event, at(delta, 'citation'), { ...CITATION, owner: 'assistant' });
    const known = DELTAS[type];
    const key = `${index}/${type}`;
    const carrier = (held: object): StreamEvent => ({
      name: 'content_block_delta',
      data: { type: 'content_block_delta', index, delta: { type, ...held } },
    });
    if (known) {
      const { field, kind } = known;
      this.texts.push(event, at(delta, field), { key, kind, carrier: (text) => carrier({ [field]: text }) });
    }
    for (const { key: name, value } of delta?.kind === 'object' ? delta.members : []) {
      if (name.value === known?.field || name.value === 'citation') continue;
      this.texts.pushUnknown(event, { key: `${key}/`, name: name.value, value, carrier });
    }
  }
}
