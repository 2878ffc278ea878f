import type { Field } from '../../content/content.js';
import { WardgateError } from '../../errors.js';
import { JsonDocument } from '../../wire/json-document.js';
import type { Range } from '../../wire/ranges.js';
import type { Masked } from '../mask.js';
import { type MaskedField, unmaskedField } from '../mask-fields.js';
import type { Parts } from '../parts.js';
import { originalsOf } from '../write-back/originals.js';
import { type Removal, removeFromMasked } from './carry-over.js';
import { isJson } from './inside-strings.js';
import { NOTICE, noticesFor } from './notice.js';

export interface Cut extends Removal {
  field: Field;
}

/** A request that is ready to be sent. */
export interface Guarded extends Pick<Masked, 'ruling' | 'replaced' | 'replyGuard'> {
  /** The new text of each field that changes. */
  edits: ReadonlyMap<Field, string>;
  /** In the order of the request. They hold its text, so they are not for a log. */
  cuts: readonly Cut[];
}

/** Takes what was flagged out of the masked texts. A cut made before masking could halve a key and so hide it. */
export async function cut(request: Masked, { settings }: Parts): Promise<Guarded> {
  const { ruling, replaced, replyGuard, budget, signal } = request;
  const edits = new Map<Field, string>();
  const cuts: Cut[] = [];
  for (const field of request.fields) {
    if (budget?.mustGiveWay) await budget.giveWay(signal);
    let text = request.maskedTexts.get(field) ?? field.text;
    const ranges = request.toCut.get(field);
    if (ranges) {
      const result = cutField(field, request.maskedToCut.get(field) ?? unmaskedField(field), ranges);
      for (const removal of result.removals) cuts.push({ ...removal, field });
      if (field.owner !== 'assistant') replyGuard.noteCuts(originalsOf(field.text, ranges, result.removals));
      text = result.text;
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
  return { ruling, replaced, replyGuard, edits, cuts };
}

function cutField(field: Field, masked: MaskedField, ranges: readonly Range[]): { text: string; removals: Removal[] } {
  const goesWhole = ranges[0]?.start === 0 && ranges[0].end === field.text.length;
  if (!goesWhole || !(field.kind === 'arguments' || isJson(field))) return removeFromMasked(masked, ranges, noticesFor);
  const notice = JSON.stringify(field.text.trimStart().startsWith('[') ? [] : { notice: NOTICE });
  return { text: notice, removals: [{ removed: field.text, notice, before: '', after: '' }] };
}
