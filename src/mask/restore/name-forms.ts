import { withoutAccents } from '../text/characters.js';
import type { Mapping } from '../types.js';
import type { MappingTerm } from './terms.js';

/** The first and the last word of a name in Latin letters. */
const FULL_NAME = /^(\p{Script=Latin}{3,}) (?:\S+ ){0,2}(\p{Script=Latin}{3,})$/u;

type NameForm = (given: string, surname: string) => string;

/** Each word of `odile.marchetti` is restored on its own. These forms run the words together, or cut one short. */
const LOGINS: NameForm[] = [
  (given, surname) => given.charAt(0) + surname,
  (given, surname) => given + surname,
  (given, surname) => given + surname.charAt(0),
  (given, surname) => surname + given.charAt(0),
];
const WITH_INITIAL: NameForm[] = [
  (given, surname) => `${given.charAt(0)}. ${surname}`,
  (given, surname) => `${given.charAt(0)}.${surname}`,
  (given, surname) => `${given.charAt(0)}_${surname}`,
  (given, surname) => `${given} ${surname.charAt(0)}.`,
];

/** A login or a short form that follows from a full name, and the same form of its stand-in. */
export interface NameFormTerm extends MappingTerm {
  derivedFrom: Mapping;
  isLogin: boolean;
}

const NONE: readonly NameFormTerm[] = [];

/** The forms that a model may make of a name's stand-in. They follow from the mapping, so they are never stored. */
export function nameFormsOf(derivedFrom: Mapping): readonly NameFormTerm[] {
  const { type, original, standIn } = derivedFrom;
  const [, given, surname] = (type === 'PERSON' && FULL_NAME.exec(original)) || [];
  const [, givenStandIn, surnameStandIn] = (given && FULL_NAME.exec(standIn)) || [];
  if (!given || !surname || !givenStandIn || !surnameStandIn) return NONE;
  const termOf = (form: NameForm, value: string, isLogin: boolean): NameFormTerm => {
    const mapping = { type, original: value, standIn: form(givenStandIn, surnameStandIn) };
    return { mapping, key: mapping.standIn.toLowerCase(), spaced: false, boundary: 'word', derivedFrom, isLogin };
  };
  const [plainGiven, plainSurname] = [withoutAccents(given), withoutAccents(surname)];
  // A name with an s after it is a plural.
  const plurals = [`${givenStandIn}s`.toLowerCase(), `${surnameStandIn}s`.toLowerCase()];
  const terms = LOGINS.map((form) => termOf(form, form(plainGiven, plainSurname), true));
  for (const form of WITH_INITIAL) terms.push(termOf(form, form(given, surname), false));
  return terms.filter(({ key }) => !plurals.includes(key));
}
