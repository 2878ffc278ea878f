import { WardgateError } from '../errors.js';
import { without } from '../wire/ranges.js';
import { removeFromMasked } from './cut/carry-over.js';
import { byField } from './locate.js';
import { type MaskedFields, maskFields } from './mask-fields.js';
import type { Parts } from './parts.js';
import { type Passage, wholeField } from './passage.js';
import type { Scored } from './score.js';

/** Masks on its own, since a blocked request never reaches the masking stage, and that stage may be off. */
export async function maskedPassages(request: Scored, { masker }: Parts): Promise<string[] | undefined> {
  const conversation = masker.conversation({
    scope: request.tenant,
    preset: request.policy.preset,
    budget: request.budget,
  });
  const passages = request.scores.map(({ passage }) => passage);
  const inPart = passages.flatMap(({ spans }) =>
    spans.filter(({ field, start, end }) => end - start < field.text.length),
  );
  try {
    const masked = await maskFields(request.fields, new Map(), conversation, byField(inPart), request);
    return passages.map((passage) => maskedText(passage, masked));
  } catch (error) {
    if (error instanceof WardgateError && error.code === 'sensitive_data_blocked') return undefined;
    throw error;
  }
}

/** Whole fields are masked and then pared down, since a value's label may stand outside the passage. */
function maskedText({ spans }: Passage, { texts, kept }: MaskedFields): string {
  const pared = [...byField(spans)].map(([field, ranges]) => {
    const masked = kept.get(field);
    if (!masked) return texts.get(field);
    return removeFromMasked(masked, without([wholeField(field)], ranges), (_, holes) => holes.map(() => ' ')).text;
  });
  return pared.join('\n');
}
