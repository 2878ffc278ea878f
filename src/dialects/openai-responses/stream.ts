import { type Kind, keptFields, object } from '../../content/shape.js';
import type { WardgateError } from '../../errors.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { StreamEvent, StreamReader } from '../dialect.js';
import { moveOffsets } from '../offsets.js';
import { OpenTexts } from '../open-texts.js';
import { errorBody } from '../openai/errors.js';
import { restoreItem, restorePart, restoreResponse } from './restore.js';

/** By the middle of an event's type. Any other text event is plain text. */
const KIND_BY_STEM: Record<string, Kind> = {
  output_text: 'answer',
  function_call_arguments: 'arguments',
  mcp_call_arguments: 'arguments',
  custom_tool_call_input: 'command',
  code_interpreter_call_code: 'command',
  shell_call_command: 'command',
  apply_patch_call_operation_diff: 'command',
};

const EVENT_TYPE = /^response\.(?:(.+)\.)?([^.]+)$/;
const TERMINAL = new Set(['response.completed', 'response.incomplete', 'response.failed', 'error']);
const EVENT_IDS = keptFields('item_id name logprobs obfuscation file_id container_id');

/** SDK 6 throws only for an event with an `error` object, and other clients read the flat fields. */
export function errorEvent(error: WardgateError): StreamEvent {
  const { code, message } = error;
  return {
    name: 'error',
    data: { type: 'error', code, message, param: null, sequence_number: 0, ...errorBody(error) },
  };
}

export class ResponsesReader implements StreamReader {
  complete = false;
  private readonly texts: OpenTexts;
  private sequence = 0;

  constructor(private readonly reply: ReplyGuard) {
    this.texts = new OpenTexts(reply);
  }

  read(event: JsonDocument): StreamEvent[] {
    const type = stringOf(at(event.root, 'type')) ?? '';
    this.complete ||= TERMINAL.has(type);
    const [, stem, step] = EVENT_TYPE.exec(type) ?? [];
    const before = stem === undefined ? this.readSnapshot(event) : this.readItemEvent(event, stem, step);
    this.sequence = numberOf(at(event.root, 'sequence_number')) ?? this.sequence;
    return before;
  }

  flush(): StreamEvent[] {
    return this.texts.close();
  }

  private readSnapshot(event: JsonDocument): StreamEvent[] {
    restoreResponse(event, at(event.root, 'response'), this.reply);
    return this.complete ? this.flush() : [];
  }

  private readItemEvent(event: JsonDocument, stem: string, step: string | undefined): StreamEvent[] {
    const { root } = event;
    const item = `${numberOf(at(root, 'output_index'))}/`;
    const position = at(root, 'content_index') ?? at(root, 'summary_index') ?? at(root, 'command_index');
    const part = `${item}${numberOf(position)}/`;
    const key = `${part}${stem}/`;
    const kind = KIND_BY_STEM[stem] ?? 'text';
    // These two are base64.
    if (stem === 'audio' || stem === 'image_generation_call') return [];
    if (step === 'delta') {
      this.readDelta(event, key, kind);
      return [];
    }
    if (stem === 'output_item') {
      restoreItem(event, at(root, 'item'), this.reply);
      return step === 'done' ? this.texts.close(item) : [];
    }
    if (stem.endsWith('_part')) {
      restorePart(event, at(root, 'part'), this.reply);
    } else {
      this.reply.restore(event, root, object({ ...EVENT_IDS, annotation: object(EVENT_IDS) }, { kind }));
      moveOffsets(event, at(root, 'annotation'), this.texts.written(`${part}output_text/`), this.reply);
    }
    return step === 'done' ? this.texts.close(stem.endsWith('_part') ? part : key) : [];
  }

  private readDelta(event: JsonDocument, key: string, kind: Kind): void {
    const push = (node: JsonNode | undefined, name: string, wrap: (text: string) => unknown): void =>
      this.texts.push(event, node, { key: key + name, kind, carrier: (text) => this.deltaLike(event, wrap(text)) });
    const delta = at(event.root, 'delta');
    push(delta, '', (text) => text);
    push(at(delta, 'stdout'), 'stdout', (stdout) => ({ stdout }));
    push(at(delta, 'stderr'), 'stderr', (stderr) => ({ stderr }));
  }

  /** An added delta repeats the last sequence number, since renumbering would break resuming a stream. */
  private deltaLike(event: JsonDocument, delta: unknown): StreamEvent {
    const like = JSON.parse(event.source) as { type: string; logprobs?: unknown };
    const logprobs = like.logprobs === undefined ? undefined : [];
    return { name: like.type, data: { ...like, delta, logprobs, sequence_number: this.sequence } };
  }
}
