import { boundaryOf } from '../text/boundaries.js';
import { matchKey, spacedKey, type Term } from '../text/matcher.js';
import type { Mapping } from '../types.js';

/** One side of a mapping, as the matcher looks for it. */
export interface MappingTerm extends Term {
  mapping: Mapping;
  /** The mapping of the full name, where this is a login or a short form of it. */
  derivedFrom?: Mapping;
}

const GROUPED_TYPES = new Set(['PHONE', 'CREDIT_CARD', 'IBAN', 'SSN', 'NATIONAL_ID']);
const GROUPED_NUMBER = /^(?:%2[bB]|[+(]){0,2}[A-Za-z0-9](?:(?:%20|[ .()/\u00a0-]){0,3}[A-Za-z0-9]){6,40}$/;

function layout(value: string): string {
  return value.replace(/[A-Za-z0-9]/g, 'x');
}

/** Whether the value and its stand-in correspond digit by digit, so that any grouping of one gives the other. */
function isSpaced({ type, original, standIn }: Mapping): boolean {
  return GROUPED_TYPES.has(type) && GROUPED_NUMBER.test(original) && layout(original) === layout(standIn);
}

/** `spaced` is the same for both sides, so a caller that has one side can pass it for the other. */
export function termOf(mapping: Mapping, side: 'original' | 'standIn', spaced = isSpaced(mapping)): MappingTerm {
  const key = spaced ? spacedKey(mapping[side]) : matchKey(mapping[side]);
  return { mapping, key, spaced, boundary: boundaryOf(mapping.type, mapping.original) };
}

/** Of the terms that read the same, the one that `written` stands for. A form that fits two people stands for neither. */
export function termFor(terms: readonly MappingTerm[], written: string): MappingTerm | undefined {
  if (terms.length === 1) return terms[0];
  const issued = terms.filter(({ derivedFrom }) => !derivedFrom);
  if (issued.length > 0) return issued.find(({ mapping }) => mapping.standIn === written) ?? issued[0];
  const original = terms[0]?.mapping.original.toLowerCase();
  return terms.every(({ mapping }) => mapping.original.toLowerCase() === original) ? terms[0] : undefined;
}
