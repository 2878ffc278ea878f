import { OWN_SCRIPT_NAME } from '../span-types.js';
import { caseLike } from '../text/characters.js';
import { decode, escapeLike, isUnfinishedEscape, mayHaveEscapes, startsWithStrayBackslash } from '../text/escapes.js';
import { asPlainNumber, withPlainLetters } from '../text/variants.js';
import { birthDate, eventDate } from './date.js';
import { domain, email } from './email.js';
import type { Draft, Form } from './form.js';
import { ipAddress } from './ip-address.js';
import { card, iban, mac, phone, ssn } from './numbers.js';
import { ownScriptName } from './own-script.js';
import { person } from './person.js';
import { bare, inventWord, scrambleDistinctly } from './scramble.js';
import { secret } from './secret.js';
import { streetAddress } from './street-address.js';

/** A code name reads better as words than as random letters. */
const phrase: Form = (value, draft) => {
  if (!/^[\p{L}\p{M} '’-]+$/u.test(value)) return undefined;
  const random = draft.random(value.toLowerCase());
  return value.replace(/[\p{L}\p{M}]+/gu, (word) => caseLike(word, inventWord(random, 3)));
};

/** A prefix such as MRN- says what kind of number follows, and nothing about whose. */
const id: Form = (value, draft) => {
  const prefix = /^[A-Z]{2,4}[-_](?=.*\d{3})/.exec(value)?.[0] ?? '';
  const rest = value.slice(prefix.length);
  return prefix + scrambleDistinctly(rest, draft, draft.random(seedOf(rest)));
};

const FORMS: Record<string, Form> = {
  SECRET: secret,
  EMAIL: email,
  DOMAIN: domain,
  PHONE: phone,
  CREDIT_CARD: card,
  IBAN: iban,
  SSN: ssn,
  ID_NUMBER: id,
  IP_ADDRESS: ipAddress,
  MAC_ADDRESS: mac,
  PERSON: person,
  [OWN_SCRIPT_NAME]: ownScriptName,
  STREET_ADDRESS: streetAddress,
  DATE_OF_BIRTH: birthDate,
  DATE: eventDate,
  CUSTOM: phrase,
};

const WORDED_TYPES = new Set(['PERSON', 'EMAIL', 'STREET_ADDRESS']);
const NUMBER_TYPES = new Set([
  'PHONE',
  'CREDIT_CARD',
  'IBAN',
  'SSN',
  'NATIONAL_ID',
  'ID_NUMBER',
  'DATE_OF_BIRTH',
  'DATE',
]);

/** Past this many taken candidates, a form has too few values left, and a plain scramble takes over. */
const FORM_ATTEMPTS = 300;

/** One candidate to stand in for `original`, written with the same escapes. */
export function candidateFor(type: string, original: string, draft: Draft): string {
  const value = WORDED_TYPES.has(type) ? withPlainLetters(decode(original)) : decode(original);
  const draw = (plain: string) =>
    (draft.attempt < FORM_ATTEMPTS ? FORMS[type]?.(plain, draft) : undefined) ??
    scrambleDistinctly(plain, draft, draft.random(seedOf(plain)));
  const escaped = escapeLike(original, NUMBER_TYPES.has(type) ? asPlainNumber(value, draw) : draw(value));
  if (!mayHaveEscapes(escaped)) return escaped;
  const candidate = startsWithStrayBackslash(escaped) ? escaped.slice(1) : escaped;
  // Half an escape at the end would join the text that follows, and read as something else.
  const last = Math.max(...['\\', '%', '&'].map((char) => candidate.lastIndexOf(char)));
  const dangles = last >= 0 && isUnfinishedEscape(candidate, last) && !candidate.endsWith('\\\\');
  return dangles ? `${candidate}Z` : candidate;
}

/** An id has one stand-in, however it is grouped. */
function seedOf(value: string): string {
  return /^[ -~]+$/.test(value) ? bare(value) : value;
}
