import type { Kind } from '../../content/shape.js';
import type { WardgateError } from '../../errors.js';
import type { OpenText, ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Delta, StreamEvent, StreamReader } from '../dialect.js';
import { OpenTexts, type Strand } from '../open-texts.js';
import { continuationIn, restoreAnnotations, restoreSnapshot, textsOf, typeOf } from './restore.js';
import { isContent, stepShape } from './shapes.js';

/** The delta that carries a string of each kind. */
const DELTAS: Partial<Record<Kind, (text: string) => object>> = {
  answer: (text) => ({ type: 'text', text }),
  text: (text) => ({ type: 'thought_summary', content: { type: 'text', text } }),
  arguments: (text) => ({ type: 'arguments_delta', arguments: text }),
};

export const eventType = ({ root }: JsonDocument): string => stringOf(at(root, 'event_type')) ?? '';

export function errorEvent({ code, message }: WardgateError): StreamEvent {
  return { name: 'error', data: { event_type: 'error', error: { code, message } } };
}

function deltaEvent(index: number | undefined, delta: object | undefined): StreamEvent {
  return { name: 'step.delta', data: { event_type: 'step.delta', index, delta } };
}

export class InteractionReader implements StreamReader {
  complete = false;
  private readonly texts: OpenTexts;
  /** The text that the reply before this one left unfinished, until a step takes it up. */
  private resumed: { kind: Kind; text: OpenText } | undefined;
  /** The string that was added to last. */
  private latest: Strand | undefined;
  /** The end of a step of text. It waits for the next event, which tells whether the provider has stopped short. */
  private stop: { index: number | undefined; event: JsonDocument } | undefined;

  constructor(private readonly reply: ReplyGuard) {
    this.texts = new OpenTexts(reply);
    this.resumed = reply.resume();
  }

  read(event: JsonDocument): StreamEvent[] {
    const { root } = event;
    const type = eventType(event);
    const index = numberOf(at(root, 'index'));
    this.suspend(continuationIn(at(root, 'interaction') ?? root));
    const before = this.endStep();
    if (type === 'step.start') this.startStep(event, index, at(root, 'step'));
    else if (at(root, 'delta')) this.readDelta(event, index, at(root, 'delta') as JsonNode);
    else if (type !== 'step.stop') restoreSnapshot(event, at(root, 'interaction'), this.reply);
    else if (this.latest?.key.startsWith(`${index}/`) && this.latest.kind !== 'arguments') this.stop = { index, event };
    else return [...before, ...this.texts.close(`${index}/`)];
    this.complete ||= type === 'interaction.completed' || type === 'error';
    return this.complete ? [...before, ...this.flush()] : before;
  }

  defers(event: JsonDocument): boolean {
    return this.stop?.event === event;
  }

  deltaOf(event: JsonDocument): Delta | undefined {
    return this.texts.soleDelta(event, at(event.root, 'event_id'));
  }

  flush(): StreamEvent[] {
    const { resumed } = this;
    this.resumed = undefined;
    const held = resumed?.text.close();
    const left = resumed && held ? [deltaEvent(0, DELTAS[resumed.kind]?.(held))] : [];
    return [...this.endStep(), ...this.texts.close(), ...left];
  }

  private endStep(): StreamEvent[] {
    const { stop } = this;
    if (!stop) return [];
    this.stop = undefined;
    return [...this.texts.close(`${stop.index}/`), { name: 'step.stop', data: JSON.parse(stop.event.source) }];
  }

  private suspend(token: string | undefined): void {
    const { latest, texts } = this;
    const written = token && latest ? texts.written(latest.key) : '';
    if (token && latest && written && this.reply.suspend(token, { kind: latest.kind, written })) texts.drop(latest.key);
  }

  /** The start of a step may already hold its first characters. */
  private startStep(event: JsonDocument, index: number | undefined, step: JsonNode | undefined): void {
    const own = textsOf(step);
    if (!own) this.reply.restore(event, step, stepShape);
    else for (const content of own.contents) this.push(event, index, at(content, 'text'), own.kind);
  }

  private readDelta(event: JsonDocument, index: number | undefined, delta: JsonNode): void {
    const type = typeOf(delta);
    if (type === 'text') this.push(event, index, at(delta, 'text'), 'answer');
    else if (type === 'thought_summary') this.push(event, index, at(delta, 'content', 'text'), 'text');
    else if (type === 'arguments_delta') this.push(event, index, at(delta, 'arguments'), 'arguments');
    else if (/_(?:call|result)$/.test(type)) this.reply.restore(event, delta, stepShape);
    else if (!isContent(delta) && delta.kind === 'object') {
      const carrier = (held: object): StreamEvent => deltaEvent(index, { type, ...held });
      for (const { key, value } of delta.members.filter(({ key }) => key.value !== 'annotations'))
        this.texts.pushUnknown(event, { key: `${index}/${type}/`, name: key.value, value, carrier });
    }
    if (at(delta, 'annotations')) restoreAnnotations(event, delta, this.texts.written(`${index}/answer`), this.reply);
  }

  private push(event: JsonDocument, index: number | undefined, node: JsonNode | undefined, kind: Kind): void {
    if (node?.kind !== 'string') return;
    this.latest = { key: `${index}/${kind}`, kind, carrier: (text) => deltaEvent(index, DELTAS[kind]?.(text)) };
    if (this.resumed?.kind === kind) {
      this.texts.adopt(this.resumed.text, this.latest);
      this.resumed = undefined;
    }
    this.texts.push(event, node, this.latest);
  }
}
