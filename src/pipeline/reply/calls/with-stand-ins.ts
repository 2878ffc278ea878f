import type { Mapping } from '../../../mask/types.js';

const MARKS = /[^\p{L}\p{N}]/gu;
const bare = (text: string): string => text.toLowerCase().replace(MARKS, '');

/**
 * A destination with stand-ins for its real values, since the explanation goes back to the provider and the finding
 * into the audit log. A value is restored in the model's own spelling, so only letters and digits are compared.
 */
export function withStandIns(destination: string, written: string, mappings: readonly Mapping[]): string {
  const letters = bare(destination);
  const inside = mappings
    .map(({ original, standIn }) => ({ value: bare(original), standIn }))
    .filter(({ value }) => value !== '' && letters.includes(value))
    .sort((a, b) => b.value.length - a.value.length);
  if (inside.length > 0) {
    const spellings = inside.map(({ value }) => `[+(]?${[...value].join(`${MARKS.source}*`)}`);
    return destination.replace(
      new RegExp(spellings.join('|'), 'giu'),
      (found) => inside.find(({ value }) => value === bare(found))?.standIn ?? '',
    );
  }
  if (bare(written).includes(letters)) return destination;
  // It is part of a value, such as a phone number without its country.
  const part = letters.replace(/^0+/, '');
  return mappings.find(({ original }) => bare(original).includes(part))?.standIn ?? destination;
}
