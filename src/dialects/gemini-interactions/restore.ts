import type { Kind } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import { outputStep } from './answer.js';
import { ANNOTATION, INTERACTION, stepShape } from './shapes.js';

export const typeOf = (node: JsonNode | undefined): string => stringOf(at(node, 'type')) ?? '';

/** The token with which the client asks for the rest, if the provider has stopped short. */
export function continuationIn(state: JsonNode | undefined): string | undefined {
  const stoppedShort = stringOf(at(state, 'status')) === 'requires_continuation';
  return stoppedShort ? stringOf(at(state, 'continuation_token')) : undefined;
}

/** Restores the annotations of a text, whose offsets count bytes of `answer`. */
export function restoreAnnotations(document: JsonDocument, owner: JsonNode, answer: string, reply: ReplyGuard): void {
  for (const annotation of itemsOf(at(owner, 'annotations'))) {
    reply.restore(document, annotation, ANNOTATION);
    for (const node of [at(annotation, 'start_index'), at(annotation, 'end_index')]) {
      const offset = numberOf(node);
      if (node && offset !== undefined) document.setText(node, String(reply.offset(answer, offset, 'byte')));
    }
  }
}

/** The contents of a step that are the model's own words, with their kind. */
export function textsOf(step: JsonNode | undefined): { kind: Kind; contents: JsonNode[] } | undefined {
  if (typeOf(step) === 'model_output') return { kind: 'answer', contents: itemsOf(at(step, 'content')) };
  return typeOf(step) === 'thought' ? { kind: 'text', contents: itemsOf(at(step, 'summary')) } : undefined;
}

/** Restores an interaction that a stream's event repeats. */
export function restoreSnapshot(document: JsonDocument, interaction: JsonNode | undefined, reply: ReplyGuard): void {
  restoreHead(document, interaction, reply);
  for (const step of itemsOf(at(interaction, 'steps'))) restoreStep(document, step, reply);
}

/** Restores a whole reply. Its first text may go on from an earlier one's last, and its own last may be unfinished. */
export function restoreInteraction(document: JsonDocument, reply: ReplyGuard): void {
  const { root } = document;
  const steps = itemsOf(at(root, 'steps'));
  const token = continuationIn(root);
  const lastContent = token && textsOf(steps.at(-1))?.contents.at(-1);
  let resumed = reply.resume();
  restoreHead(document, root, reply);
  for (const step of steps) {
    const { kind = 'text', contents } = textsOf(step) ?? {};
    if (!contents) restoreStep(document, step, reply);
    for (const content of contents ?? []) {
      const node = at(content, 'text');
      if (node?.kind !== 'string') continue;
      const text = resumed?.kind === kind ? resumed.text : reply.open(kind);
      if (text === resumed?.text) resumed = undefined;
      const restored = text.push(node.value);
      const waits = token && content === lastContent && reply.suspend(token, { kind, written: text.written });
      document.setText(node, restored + (waits ? '' : text.close()));
      restoreAnnotations(document, content, node.value, reply);
    }
  }
  const held = resumed?.text.close();
  if (!held || resumed?.kind !== 'answer') return;
  const list = at(root, 'steps');
  const step = JSON.stringify(outputStep(held));
  if (steps[0]) document.insertBefore(steps[0], step);
  else if (list) document.replace(list, `[${step}]`);
  else document.addMember(root, 'steps', `[${step}]`);
}

function restoreHead(document: JsonDocument, interaction: JsonNode | undefined, reply: ReplyGuard): void {
  reply.restore(document, interaction, INTERACTION);
  const id = stringOf(at(interaction, 'id'));
  if (id) reply.link({ id, kind: 'reply' });
}

function restoreStep(document: JsonDocument, step: JsonNode, reply: ReplyGuard): void {
  reply.restore(document, step, stepShape);
  for (const content of textsOf(step)?.contents ?? [])
    restoreAnnotations(document, content, stringOf(at(content, 'text')) ?? '', reply);
}
