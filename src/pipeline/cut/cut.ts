import type { Field } from '../../content/find-texts.js';
import { WardgateError } from '../../errors.js';
import { JsonDocument } from '../../wire/json-document.js';
import type { Masked } from '../mask.js';
import type { Parts } from '../parts.js';
import { cleanse, NOTICE } from './cleanse.js';
import { isProse } from './excise.js';

/** A request that is ready to be sent. */
export interface Guarded extends Pick<Masked, 'ruling' | 'replaced' | 'replyGuard'> {
  /** The new text of each field that changes. */
  edits: ReadonlyMap<Field, string>;
}

/** Takes what was flagged out of the masked texts. A cut made before masking could halve a key and so hide it. */
export async function cut(request: Masked, { scorer, settings }: Parts): Promise<Guarded> {
  const { policy, signal, observer, ruling, replaced, replyGuard } = request;
  const edits = new Map<Field, string>();
  for (const field of request.fields) {
    let text = request.maskedTexts.get(field) ?? field.text;
    const source = request.toCut.get(field);
    if (source) {
      // A caller's own message goes whole. Tool arguments keep their structure, which the provider checks.
      const options = { source, model: policy.model, threshold: policy.threshold, signal, observer };
      const partly = source !== 'user' || holdsJson(field);
      text = (partly ? await cleanse(scorer, text, options) : undefined) ?? noticeFor(field, text);
    }
    if (text === field.text) continue;
    if (field.json && !JsonDocument.tryParse(text, settings.limits.json_values)) {
      throw new WardgateError(
        'invalid_request',
        `${field.path} holds JSON too large to be masked in place. Send it as a string, or send less.`,
      );
    }
    edits.set(field, text);
  }
  return { ruling, replaced, replyGuard, edits };
}

function holdsJson({ json, kind }: Field): boolean {
  return json || kind === 'arguments';
}

function noticeFor(field: Field, text: string): string {
  if (holdsJson(field)) return JSON.stringify(text.startsWith('[') ? [] : { notice: NOTICE });
  // Beside a message's text stand links and tags that the provider needs.
  return field.key !== undefined && !isProse(text) ? text : NOTICE;
}
