import { anyOf, eachMatch, type Recogniser } from '../span.js';
import { ID_LABELS, NATIONAL_ID_LABELS } from './foreign-labels.js';

const SEPARATOR = '[ _-]?';
/** What turns "member" into the label of a number. */
const NUMBER_WORD = `(?:'?s)?${SEPARATOR}(?:card${SEPARATOR})?(?:number|num|nr|no|id|identifier|code|#)`;

const label = (alone: string, withNumberWord: string) =>
  `${anyOf(alone)}(?:${NUMBER_WORD})?|${anyOf(withNumberWord)}${NUMBER_WORD}`.replaceAll('~', SEPARATOR);

/** In these lists a tilde stands for a space, an underscore, a hyphen or nothing. */
const SSN = label('ssn social~security itin social(?=\\sis\\s\\d{9})', 'ss social');
const NATIONAL = label(
  `nino national~insurance nhs aadhaa?r social~insurance national~id(?:entity)? identity~card id~card dni nie nif nir insee
  codice~fiscale steuer~id(?:entifikationsnummer|nr)? steuernummer personalausweis(?:nummer)? sozialversicherungsnummer
  sécurité~sociale pesel bsn personnummer cpf curp ein(?=[\\s:#]+\\d\\d-) tfn tax~id(?:entification)? sin(?=[\\s:#]) pan(?=[\\s:#])`,
  'ni sin pan tax tax~file taxpayer personal voter',
);
const OTHER = label(
  `mrn medical~record passport passeport reisepass pasaporte driv(?:er'?s?|ing|er’s)~licen[cs]e medicare medicaid npi
  sort~code bank~account checking~account savings~account acct (?:konto|kunden|versicherten|versicherungs|personal)nummer passaporto passaporte licen[cs]e~plate number~plate vin emp~id`,
  `patient chart health~plan health insurance insurer policy member(?:ship)? subscriber beneficiary claim group account a/c routing
  licen[cs]e dl employee emp staff badge student customer client visa permit plate loan hospital`,
);
/** Labels in scripts that have no spaces, or whose words take endings. */
const NATIONAL_ABROAD = '身份[证證](?:[号號][码碼]?|字號)?|マイナンバー|個人番号|주민(?:등록)?번호|снилс|инн';
const OTHER_ABROAD =
  '(?:护照|護照|[账帐帳]户?|病历|病歷|社保|驾驶证|工)[号號][码碼]?|(?:旅券|パスポート|口座|保険証|免許証|社員)番号|(?:여권|계좌) ?번호|паспорта?';
const labelPattern = (national: string, other: string) =>
  new RegExp(
    `(?<![a-z])(?:(${SSN})|(${national})|${other}|(employee|patient|member|account|policy|student|badge|licen[cs]e|(?:my|his|her|their) id))(?!(?<=[a-z])[a-z])`,
    'gi',
  );
const ANY_LABEL = labelPattern(
  `${NATIONAL}|${NATIONAL_ABROAD}|${NATIONAL_ID_LABELS}`,
  `${OTHER}|${OTHER_ABROAD}|${ID_LABELS}`,
);
/** Quicker, for a text that can hold none of the other labels. */
const HOME_LABEL = labelPattern(NATIONAL, OTHER);
const MAY_BE_ABROAD = /[\u00b0-\u1fff\u2116\u3041-\ud7a3]|num[em]|nr\b/i;
/** Punctuation and a few small words may come between a label and its value. */
const LINK =
  /(?:[\s"'*:=#.,()\\>–：是为為は는은№—-]|هو|[éè](?= )|\b(?:is|was|of|as|reads|number|no|on file|ending in|for \p{L}{1,20}(?: \p{L}{1,20})?|ist|lautet|est|es|le|el)\b){0,20}?(?=[A-Z]{0,6}[ -]?(?:[A-Z]{1,4}-)?[A-Za-z]{0,6}\d)(?=\w)/uy;
/** After a label that cannot be anything else, a few words of any kind may: "My account number with you is". */
const CLAUSE =
  /,?(?: [\p{L}'’]{1,15}){1,6}? (?:is|was|be|to):? (?=[A-Z]{0,6}-?\d{4})|, (?:which|it) is (?=\w{0,6}\d)/uy;
const VALUE =
  /(?:[A-Z]{1,3} (?=\d\d))?[A-Za-z\d]{1,24}(?:[./-][A-Za-z\d]{1,16}){0,5}(?: \d{2,6}(?![./:-]\d|[A-Za-z\d])){0,6}(?: [A-D]\b(?! [a-z]))?/y;
/** Ids that carry their label as a prefix. */
const SELF_LABELLED =
  /(?<![\w-])(?:MRN|EMP|EID|PAT|PT|MBR|MEM|ACCT?|POL|CUST|STU|INS|CLM|DL)[-_]?\d{4,12}(?:-[A-Z\d]{1,6})?(?![\w])/g;
/** Any id holds one of these: four digits that are no year, or digits that are joined to more. */
const PART_OF_ID =
  /\d(?:(?<!\d\d)(?!(?<=1)9\d\d\b|(?<=2)0\d\d\b)\d{3}|[A-Za-z]|[ ./-]\d|[./-][A-Za-z]|(?<=[A-Za-z][./-]?\d|[A-Z] \d)| [A-D]\b)/;
/** Three digits or more, with only what `VALUE` allows between them. */
const DIGITS_OF_VALUE = /\d(?:[A-Za-z./-]{0,110} ?\d){2,40}/g;
const NOT_AN_ID =
  /^\d{4}-\d\d-\d\d|^\d\d?\/\d\d?\/\d+$|^v?\d+\.\d+(?:\.\d+)?$|^\d+-?[a-z]{2,}(?:-|$)|^0x|^[\da-f]{8}-[\da-f]{4}-|^(?:[A-Z]*GPL|Apache|BSD|MPL|CC|MIT|EPL)|^(\d)\1+$/;

/** The search for labels is slow, and most numbers in prose are years, times and small counts. */
function mayHoldId(text: string): boolean {
  DIGITS_OF_VALUE.lastIndex = 0;
  for (let run = DIGITS_OF_VALUE.exec(text); run; run = DIGITS_OF_VALUE.exec(text)) {
    if (PART_OF_ID.test(text.slice(Math.max(0, run.index - 4), DIGITS_OF_VALUE.lastIndex + 4))) return true;
  }
  return false;
}

export const labelledIds: Recogniser = {
  name: 'labelled-id',
  types: ['SSN', 'NATIONAL_ID', 'ID_NUMBER'],
  description: 'Numbers after a label: national, medical record, insurance, account, passport, licence, staff',
  numeric: true,
  find(text, report) {
    if (!mayHoldId(text)) return;
    eachMatch(SELF_LABELLED, text, ({ index }, end) => report('ID_NUMBER', index, end, 0.7));
    const labels = MAY_BE_ABROAD.test(text) ? ANY_LABEL : HOME_LABEL;
    eachMatch(labels, text, ([name, ssn, national, bareNoun], labelEnd) => {
      LINK.lastIndex = CLAUSE.lastIndex = labelEnd;
      const link = (LINK.exec(text) ?? (/(?:number|ssn|mrn)$/i.test(name) ? CLAUSE.exec(text) : null))?.[0];
      if (link === undefined) return;
      const start = labelEnd + link.length;
      VALUE.lastIndex = start;
      const value = VALUE.exec(text)?.[0];
      if (!value || NOT_AN_ID.test(value) || /^[%,]\d|^[%@_]/.test(text.slice(VALUE.lastIndex, VALUE.lastIndex + 2)))
        return;
      const digits = value.replace(/\D/g, '').length;
      const hasLetter = /[A-Za-z]/.test(value);
      if (digits < 3 || value.length < 4 || (value.length === 4 && /^(?:19|20)/.test(value))) return;
      if (bareNoun && (digits < (hasLetter ? 4 : 6) || /[.,] |\bof\b/.test(link))) return;
      if (national && digits < (hasLetter ? 4 : 7)) return;
      const type = ssn && digits === 9 ? 'SSN' : ssn || national ? 'NATIONAL_ID' : 'ID_NUMBER';
      report(type, start, VALUE.lastIndex, bareNoun ? 0.6 : 0.9);
      labels.lastIndex = VALUE.lastIndex;
    });
  },
};
