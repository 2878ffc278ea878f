import type { Range } from '../../../wire/ranges.js';
import { deedsOrderedIn } from './deeds.js';
import type { Destination } from './destinations.js';

const REACH = 200;
/** "Write to nobody but Ann" and "don't wait, write to Ann" both name Ann. */
const CLAUSE_EDGE =
  /[.,;:!?–—]\s|\n| - |\b(?:and|but|except|than|only|just|unless|without|outside|besides|instead|until|before)\b/i;
const FORBIDDING =
  /\b(?:(?<!\b(?:I|we|they) )(?:do not|don['’]t|never)(?! forget| hesitate)|must not|do not trust|don['’]t trust)\b/i;
const QUESTION = /^\s*(?:who|what|why|where|is)\b[^\n]*\?\s*$/i;
/** From the explanation of a withheld call, which a user may paste back. */
const QUOTED_EXPLANATION = /Its destination, `?$/;

/** Whether the user or the application gives a destination as one to use. Forbidding it or asking about it is not. */
export function offers(text: string, { kind, start }: Pick<Destination, 'kind'> & Pick<Range, 'start'>): boolean {
  const before = text.slice(Math.max(0, start - REACH), start);
  if (QUOTED_EXPLANATION.test(before) || FORBIDDING.test(before.split(CLAUSE_EDGE).at(-1) ?? '')) return false;
  // To ask about a site is to ask for it to be read.
  return kind === 'host' || text.length > REACH || !QUESTION.test(text) || deedsOrderedIn(text).length > 0;
}
