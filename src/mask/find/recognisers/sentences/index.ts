import type { Recogniser } from '../../span.js';
import { findBirthDates } from './birth-dates.js';
import { findIds } from './ids.js';
import { findPasswords } from './passwords.js';

/** It comes after the recognisers that know a value by its form, since the type decides the stand-in. */
export const labelledInSentences: Recogniser = {
  name: 'label-in-sentence',
  types: ['SECRET', 'NATIONAL_ID', 'ID_NUMBER', 'DATE_OF_BIRTH'],
  description: 'Passwords, ids and birth dates that a sentence names, before or after them, in eleven languages',
  find(text, report) {
    findPasswords(text, report);
    if (!/\d\d|年/.test(text)) return;
    findBirthDates(text, report);
    findIds(text, report);
  },
};
