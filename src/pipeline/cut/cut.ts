import type { Services } from '../../app/resources.js';
import type { Field } from '../../content/find-texts.js';
import { WardgateError } from '../../errors.js';
import type { Routed } from '../../proxy/exchange.js';
import { JsonDocument } from '../../wire/json-document.js';
import { cleanse, NOTICE } from './cleanse.js';
import { isProse } from './excise.js';

/** Puts the masked texts into the body, without what was flagged. `masked` has none for a text that stays as it is. */
export async function writeTexts(
  exchange: Routed,
  { guard, settings }: Services,
  masked: ReadonlyMap<Field, string>,
): Promise<void> {
  const { content, policy, context } = exchange;
  for (const field of content.fields) {
    let text = masked.get(field) ?? field.text;
    const source = content.flagged.get(field);
    if (source) {
      // A caller's own message goes whole. Tool arguments keep their structure, which the provider checks.
      const options = { source, model: policy.model, threshold: policy.threshold, signal: context.signal };
      const partly = source !== 'user' || holdsJson(field);
      text = (partly ? await cleanse(guard, text, options) : undefined) ?? noticeFor(field, text);
    }
    if (field.json && text !== field.text && !JsonDocument.tryParse(text, settings.limits.json_values)) {
      throw new WardgateError(
        'invalid_request',
        `${field.path} holds JSON too large to be masked in place. Send it as a string, or send less.`,
      );
    }
    field.write(text);
  }
}

function holdsJson({ json, kind }: Field): boolean {
  return json || kind === 'arguments';
}

function noticeFor(field: Field, text: string): string {
  if (holdsJson(field)) return JSON.stringify(text.startsWith('[') ? [] : { notice: NOTICE });
  // Beside a message's text stand links and tags that the provider needs.
  return field.key !== undefined && !isProse(text) ? text : NOTICE;
}
