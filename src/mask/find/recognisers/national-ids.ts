import { mod97, mod1110Digit, passesLuhn, passesVerhoeff, weightedSum } from '../../text/checksums.js';
import { eachMatch, type Recogniser, textBefore } from '../span.js';

/** Formats that are distinctive enough to be masked with no label. With one, `labelled-ids.ts` takes any format. */
interface Format {
  type: 'SSN' | 'NATIONAL_ID';
  pattern: RegExp;
  /** Gets the letters and digits alone. */
  check?: (id: string) => boolean;
}

const ODD_PLACE_VALUES = [1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23];

function isItalianCode(id: string): boolean {
  const values = [...id].map((char) => (char <= '9' ? Number(char) : char.charCodeAt(0) - 0x41));
  const sum = values
    .slice(0, 15)
    .reduce((total, value, index) => total + (index % 2 ? value : (ODD_PLACE_VALUES[value] as number)), 0);
  return sum % 26 === values[15];
}

const national = (pattern: RegExp, check?: Format['check']): Format => ({
  type: 'NATIONAL_ID',
  pattern,
  ...(check && { check }),
});

const FORMATS: Record<string, Format> = {
  'US Social Security or taxpayer number': {
    type: 'SSN',
    pattern: /\d{3}([ -])\d\d\1\d{4}/,
    check: (id) => !/^(?:000|666|...00|.....0000)/.test(id) && (id[0] !== '9' || Number(id.slice(3, 5)) >= 50),
  },
  'UK National Insurance number': national(/[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]/),
  'UK NHS number': national(
    /[4-7]\d\d \d{3} \d{4}/,
    (id) => weightedSum(id, [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]) % 11 === 0,
  ),
  'Indian Aadhaar': national(/[2-9]\d{3}([ -])\d{4}\1\d{4}(?! \d{4})/, passesVerhoeff),
  'Indian PAN': national(/[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]/),
  'Canadian SIN': national(/[1-79]\d\d([ -])\d{3}\1\d{3}(?! \d{3})/, passesLuhn),
  'French NIR': national(
    /[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d/,
    (id) => 97 - mod97(id.slice(0, 13).replace('2A', '19').replace('2B', '18')) === Number(id.slice(13)),
  ),
  'German tax id': national(/[1-9]\d \d{3} \d{3} \d{3}/, (id) => mod1110Digit(id.slice(0, 10)) === Number(id[10])),
  'Italian codice fiscale': national(/[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]/, isItalianCode),
  'Spanish DNI or NIE': national(
    /(?:\d|[XYZ]-?)\d{7}-?[A-Z]/,
    (id) =>
      'TRWAGMYFPDXBNJZSQVHLCKE'[
        Number(id.slice(0, 8).replace(/^[XYZ]/, (letter) => String('XYZ'.indexOf(letter)))) % 23
      ] === id[8],
  ),
  'Chinese resident id': national(
    /[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]/,
    (id) =>
      '10X98765432'[weightedSum(id.slice(0, 17), [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2]) % 11] ===
      id[17],
  ),
  'Polish PESEL': national(
    /\d\d(?:[02][1-9]|[13][0-2])(?:0[1-9]|[12]\d|3[01])\d{5}/,
    (id) => weightedSum(id, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]) % 10 === 0,
  ),
};

const SEARCHES = Object.values(FORMATS).map((format) => ({
  ...format,
  pattern: new RegExp(String.raw`(?<![\w+]|[\w][.-])${format.pattern.source}(?![\w]|[.-]\d)`, 'g'),
}));
/** Each format has six digits in a row, or three before a capital. */
const PART_OF_ID = /\d(?:(?:[ -]?\d){5}|\d\d[A-Z])/;
const SOMETHING_ELSE =
  /(?:order|invoice|part|sku|tracking|serial|phone|tel|call|mobile|fax|isbn|[$€£])\W{0,3}(?:(?:no|number|is|me|at|on)\W{1,3}){0,2}$|\d $/i;

export const nationalIds: Recogniser = {
  name: 'national-id',
  types: ['SSN', 'NATIONAL_ID'],
  description: Object.keys(FORMATS).join(', '),
  numeric: true,
  find(text, report) {
    if (!PART_OF_ID.test(text)) return;
    for (const { type, pattern, check } of SEARCHES) {
      eachMatch(pattern, text, ({ 0: value, index }, end) => {
        if (check && !check(value.replace(/[ -]/g, ''))) return;
        const before = textBefore(text, index, 28);
        const doubtful = SOMETHING_ELSE.test(
          type === 'SSN' && value.includes('-') ? before.replace(/\d $/, '') : before,
        );
        report(type, index, end, doubtful ? 0.2 : /^\d{11}$/.test(value) ? 0.5 : 0.8);
      });
    }
  },
};
