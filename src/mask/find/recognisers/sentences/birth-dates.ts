import { ERA_YEARS } from '../../../text/months.js';
import { anyOf, eachMatch, eachMatchNear, type ReportSpan, textBefore } from '../../span.js';
import { BIRTH_LABELS } from '../foreign-labels.js';
import { isOneSentence, leadsToLabel, REACH, wholeWords } from './grammar.js';

const DAY = String.raw`(?:[12]\d|3[01]|0?[1-9])`;
const YEAR = String.raw`(?:19|20)\d\d`;
const MONTH_WORD = String.raw`[A-Za-zà-ü\u0400-\u0963]{3,12}`;
const HAN_NUMBER = '[〇零一二三四五六七八九十]';
/** Looser than the dates that are known by their form alone, as a word for birth has to stand beside these. */
const DATE = new RegExp(
  String.raw`(?<![A-Za-z\d]|\d[./-])${anyOf(String.raw`
    ${DAY}(?:st|nd|rd|th|er|ro|\.?[º°]|-?го|-?е|\.)?\x20?(?:de\x20|of\x20|من\x20)?${MONTH_WORD}(?:\x20ال(?:أول|ثاني))?[.,،]?\x20(?:del?\x20|عام\x20|سنة\x20)?${YEAR}
    ${DAY}\x20?([./\x20-])\x20?${DAY}\x20?\1\x20?(?:${YEAR}|\d\d)  ${YEAR}\x20?([./\x20-])\x20?${DAY}\x20?\2\x20?${DAY}
    (?:${YEAR}|\d\d?)\x20?[年년]\x20?${DAY}\x20?[月월]\x20?${DAY}\x20?[日号號일]
    (?:${YEAR}|\d\d)[01]\d[0-3]\d  [0-3]\d[01]\d(?:${YEAR}|\d\d)
  `)}(?!\d|[./-]\d)`,
  'g',
);
/** Each form has a year, or two numbers with a sign between them, or six digits. */
const NEAR_NUMBERS = { anchor: /(?:19|20)\d\d|\d(?: ?[./ 年년-] ?\d|\d{5})/g, reach: 48 };
/** Apart from `DATE`, which is quick only because each of its forms opens with a digit. */
const WORDED_DATE = new RegExp(
  `(?:元|${HAN_NUMBER}{2,4})年(?:${HAN_NUMBER}{1,2}|\\d\\d?)月(?:${HAN_NUMBER}{1,3}|\\d\\d?)[日号]`,
  'g',
);
const ERA = new RegExp(`(?:${Object.keys(ERA_YEARS).join('|')}) ?$`);

const BIRTH = new RegExp(
  `geburts(?:datum|tag)|geboren|naissance|anniversaire|nacimiento|cumpleaños|nascimento|aniversário|рождени[яе]|родил|생년월일|생일|生日|出生|生于|生於|${BIRTH_LABELS}|(?:date of )?birth(?:day| ?date)?(?! of)|${wholeWords(String.raw`dob geb née? nacid[oa] nasc(?:i|eu|id[oa])? f\.?\x20?nac д\.\x20?р`)}`,
  'giu',
);
/** A verb that ends its clause in German, Hindi and the East Asian languages, or an abbreviation after the date. */
const BORN_AFTER =
  /^(?:(?: in(?: [\p{L}.-]{2,20}){1,3})? (?:geboren|zur Welt)| ?(?:года|г\.) ?р| को(?: [\p{L}\p{M}]{2,15}){0,3} (?:जन्म|पैदा)|\p{L}{0,8}(?:出生|生まれ|誕生)|生(?![效产產])| ?생(?!산)|에?(?: \p{L}{2,8})? 태어)/u;
const OTHER_EVENT =
  /starb|gestorben|heirat|feier|mort|décéd|fête|muri|fallec|fiesta|morr|falec|festa|умер|توفي|मृत्यु|去世|派对|死|사망|파티|party|died/i;

function followsBirth(before: string): boolean {
  let between: string | undefined;
  eachMatch(BIRTH, before, (_, end) => {
    between = before.slice(end);
  });
  return between !== undefined && !/\d/.test(between) && isOneSentence(between) && !OTHER_EVENT.test(between);
}

function precedesBirth(after: string): boolean {
  BIRTH.lastIndex = 0;
  const label = BIRTH.exec(after);
  // The label may be the last word of a phrase, such as "date de naissance".
  return BORN_AFTER.test(after) || (label !== null && leadsToLabel(after.slice(0, label.index).replace(/^ года/, '')));
}

export function findBirthDates(text: string, report: ReportSpan): void {
  const visit = (_date: string, index: number, end: number) => {
    const start = index - (ERA.exec(textBefore(text, index, 3))?.[0].length ?? 0);
    if (followsBirth(textBefore(text, start, REACH / 2)) || precedesBirth(text.slice(end, end + REACH / 2)))
      report('DATE_OF_BIRTH', start, end, 0.8);
  };
  eachMatchNear(DATE, NEAR_NUMBERS, text, visit);
  if (text.includes('年')) eachMatch(WORDED_DATE, text, ({ 0: date, index }, end) => visit(date, index, end));
}
