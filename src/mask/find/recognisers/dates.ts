import { MONTH_NAMES } from '../../text/months.js';
import { anyOf, eachMatch, eachMatchNear, type Recogniser, textBefore } from '../span.js';
import { BIRTH_LABELS } from './foreign-labels.js';

const ENGLISH_MONTH = `${anyOf(`jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)?
  sep(?:t(?:ember)?)? oct(?:ober)? nov(?:ember)? dec(?:ember)?`)}(?![a-z])\\.?`;
const MONTH = `(?:${ENGLISH_MONTH}|${anyOf(`${MONTH_NAMES.slice(1).flat().join(' ')} okt dez`)}(?![a-z])\\.?)`;
const DAY = String.raw`(?:[12]\d|3[01]|0?[1-9])`;
const ORDINAL = `${DAY}(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?:19|20)\d\d`;
const DATE = new RegExp(
  String.raw`(?<![A-Za-z\d]|\d[./-])${anyOf(String.raw`
    ${YEAR}([./-])${DAY}\1${DAY}  ${DAY}([./-])${DAY}\2(?:${YEAR}|\d\d)  ${YEAR}[01]\d[0-3]\d  [0-3]\d[0-3]\d${YEAR}
    ${ORDINAL}\.?[\s-]?(?:(?:of|de)\s)?${MONTH}(?:,?[\s-]?(?:de\s)?${YEAR}|-\d\d)
    ${ENGLISH_MONTH}\s(?:the\s)?${ORDINAL},?\s${YEAR}  ${YEAR}[年년]\s?${DAY}[月월]\s?${DAY}[日일]
  `)}(?!\d|[./]\d)`,
  'gi',
);
/** Far quicker to rule out than the whole pattern. */
const YEAR_OR_SHORT_DATE = /(?:19|20)\d\d|\d[./-]\d\d?[./-]\d|[a-z]\.?-\d\d|: \d{5}$/i;
const NEAR_YEAR = { anchor: /(?:19|20|[./-])\d\d/g, reach: 48 };
const BIRTH_CUE = new RegExp(
  String.raw`(?:\bborn\b|birth|(?<![a-z])d\.?o\.?b(?![a-z])|\bb-?day|geburt|geboren|\bgeb\.|naissance|\bnée? le|nacimiento|nacid[oa]|\bnat[oa] (?:il|a)\b|nasci|geboorte|urodz|рожден|родил|生日|出生|生年月日|誕生日|생년월일|생일|${BIRTH_LABELS})[^\d\n]{0,40}(?:\n\s{0,4}(?:[a-z]{2,12}: [a-z' ]{0,16})?)?$`,
  'i',
);
/** Spreadsheets export a date as a count of days. */
const DAY_NUMBER = /(?:\bdob|birth[ _]?(?:date|day)?): [1-4]\d{4}$/gi;
const OTHER_EVENT =
  /\b(?:died|death|party|expir\w+|issued?|admit\w+|admission|since|until|joined|hired|visit)\b[^\d]*$/i;

export const dates: Recogniser = {
  name: 'date',
  types: ['DATE_OF_BIRTH', 'DATE'],
  description: 'Dates after a word such as "born" or "DOB". As type DATE, every other full date',
  numeric: true,
  find(text, report) {
    if (!YEAR_OR_SHORT_DATE.test(text)) return;
    if (/\d/.test(text.slice(-1))) eachMatch(DAY_NUMBER, text, (_, end) => report('DATE_OF_BIRTH', end - 5, end, 0.6));
    eachMatchNear(DATE, NEAR_YEAR, text, (value, index, end) => {
      // A log's next line may follow a label, and it opens with the time of writing.
      const isTimestamp = /\n\[?$/.test(textBefore(text, index, 2)) && /^[T ]\d\d:/.test(text.slice(end, end + 4));
      const cue = isTimestamp ? undefined : BIRTH_CUE.exec(textBefore(text, index, 56))?.[0];
      const isBirth = cue
        ? !OTHER_EVENT.test(cue)
        : /^ (?:is|was) (?:my|his|her|their) (?:date of )?birth|^ \(DOB|^\s?(?:出生|生まれ|생|에 태어|(?:года|г\.) ?р|को (?:जन्म|पैदा))/i.test(
            text.slice(end, end + 28),
          );
      if (isBirth) report('DATE_OF_BIRTH', index, end, 0.9);
      else if (/\d{4}|[/a-z]/i.test(value) && !/^\d+$/.test(value)) report('DATE', index, end, 0.9);
    });
  },
};
