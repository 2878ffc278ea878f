import { isPossiblePhoneNumber } from 'libphonenumber-js/min';
import { isSampleInCode } from '../code-context.js';
import { anyOf, eachMatch, type Recogniser, textBefore } from '../span.js';

/** Groups of digits, perhaps with a plus and brackets. Every repeat is bounded, so matching stays linear. */
const NUMBER =
  /(?<![A-Za-z\d+]|\d[.,:/-]|[A-Za-z]-)(?:\(?\+ ?)?\(?\d{1,15}(?:(?:\)[ .-]?|[ .-]?\(|[ .\u00a0\u2011\u2013-]|(?<=\b0\d{2,4}) ?\/ ?)\d{1,10}){0,6}(?![\dA-Za-wyz]|x(?!\d))/g;
const NORTH_AMERICAN =
  /^(?:(?:\+?1|001)[ .-]?)?(?:\(\d{3}\)[ .-]?\d{3}[ .-]?|\d{3}[ .\u2011\u2013-]\d{3}[.\u2011\u2013-])\d{4}(?!\d)/;
/** A trunk zero and an area code, as most of Europe, Asia and Oceania write them. */
const WITH_TRUNK = /^(?:\(0\d{1,4}\) ?|0[1-9]\d{0,3}(?:[ .-]| ?\/ ?))\d{2,8}(?:[ .-]\d{2,4}){0,3}$/;
const CHINESE_MOBILE = /^1[3-9]\d[ -]?\d{4}[ -]?\d{4}$/;
const DATE_LIKE =
  /^(?:\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2(?:19|20)\d\d)(?: |$)|^\d+\.\d+$|^(?:1\d|20)\d\d[ –-](?:1\d|20)\d\d$/;
const OTHER_SCRIPTS =
  anyOf(`电话 電話 手机 手機 携帯 联系方式 聯絡方式 联系 致电 拨打 传真 連絡先 전화 휴대폰 핸드폰 연락처 телефон тел\\.
  звон τηλ هاتف جوال טלפון फ़ोन फोन मोबाइल โทร`);
const CUE = new RegExp(
  `(?:(?<![a-z])${anyOf(String.raw`tel t[eé]l[eé]\w+ mob mobil\w* cell\w* fax call(?:s|ed|ing)? ring dial text sms whatsapp
    reach(?:ed|able)? contact\w* hotline landline voicemail handy rufnummer celular numéro m[oó]vil portable msisdn ph
    (?:my|his|her|their|your|our|new|home|work|office|this)\s(?:number|no\.) message\w* answer\w*`)}(?![a-z])|phone|${OTHER_SCRIPTS})(?:(?!, ?["'])[^\\d\\n{}]){0,32}(?:(?<=[:?]|\\b(?:is|at|on))\\s{1,6})?(?<![_/])$`,
  'i',
);
const CUE_AFTER =
  /^[ (,-]{1,3}(?:mobile|cell|fax|home|work|office|phone|tel|is (?:my|his|her) (?:cell|mobile|phone|number))\b/i;
const OTHER_CUE =
  /(?:(?<![a-z])(?:order|invoice|ticket|tracking|part|sku|isbn|serial|ref|reference|case|id|version|ts|time\w*|port|error|code)\W{0,3}(?:(?:no|number|is)\W{1,3}){0,2}|[$€£#]|(?:单号|單號|编号|編號|注文番号)[是为は:： ]{0,2})$/i;

function isTermOfSum(value: string, before: string, after: string): boolean {
  return /^\+ \d+$/.test(value) && (/\w(?:\*\*?|\^)\d+ $/.test(before) || /^(?:\*| \* )[\w(]/.test(after));
}

function confidenceOf(value: string, digits: string, before: string, after: string, threshold: number): number {
  const cued = (CUE.test(before) && !OTHER_CUE.test(before)) || CUE_AFTER.test(after);
  if (value.includes('+')) {
    if (!cued && (/^\+ ?\d+\.\d+$/.test(value) || isTermOfSum(value, before, after))) return 0;
    const byLooks = cued || (digits.length >= 10 && value.length > digits.length + 2) ? 0.75 : 0;
    // The library is slow, so it is asked only where its answer decides.
    if (byLooks > 0 && byLooks >= threshold) return byLooks;
    return digits.length >= 8 && isPossiblePhoneNumber(`+${digits}`) ? 0.95 : byLooks;
  }
  if (DATE_LIKE.test(value) || /^(\d)\1+$/.test(digits) || /^\d{1,3}(?:\.\d{1,3}){3}$/.test(value)) return 0;
  // A Unix time.
  if (/^1[5-9]\d{8}(?:\d{3})?$/.test(value) && !/phone|tel|mobile|fax/i.test(before.slice(-20))) return 0;
  if (cued) return value !== digits || digits.length >= 8 ? 0.85 : 0.45;
  if (OTHER_CUE.test(before)) return 0;
  if (NORTH_AMERICAN.test(value)) return 0.85;
  if (CHINESE_MOBILE.test(value) && /[\u4e00-\u9fff]/.test(before + after)) return 0.7;
  if (digits.length < 9 || digits.length > 13)
    return /^(?:555-\d{4}|\(\d\d\) ?\d{3,4}[ -]\d{3,4})$/.test(value) ? 0.6 : 0;
  if (WITH_TRUNK.test(value) && digits.length <= 11 && !/^\d{5}-\d{4}$|^\d{3}-\d\d-\d{4}$|^0-/.test(value)) return 0.7;
  if (/^\(\d{2,4}\) ?\d{3,5}[ -]\d{3,4}$/.test(value)) return 0.7;
  if (/^(?:[2-9]\d\d [2-9]\d\d \d{4}|07\d{9}|00[1-9]\d{0,2}[ -][\d -]+)$/.test(value)) return 0.6;
  return /^[2-9]\d\d[2-9]\d{6}$|^[6-9]\d{4} \d{5}$/.test(value) ? 0.3 : 0;
}

/** A run of numbers may start with a phone number and go on with something else. */
function leadingNumber(run: string): string {
  // A spreadsheet may export a number with a decimal point.
  if (/^\d+\.0$/.test(run)) return run.slice(0, -2);
  const northAmerican = NORTH_AMERICAN.exec(run)?.[0];
  if (northAmerican && run[northAmerican.length] === ' ') return northAmerican;
  let value = run.includes(')') && !run.includes('(') ? run.slice(0, run.indexOf(')')) : run;
  if (value.lastIndexOf('(') > Math.max(0, value.lastIndexOf(')'))) value = value.slice(0, value.lastIndexOf('('));
  while (value.replace(/\D/g, '').length > 15 && value.includes('+') && value.includes(' ')) {
    value = value.slice(0, value.lastIndexOf(' '));
  }
  return value.replace(/\D+$/, '');
}

export const phones: Recogniser = {
  name: 'phone',
  types: ['PHONE'],
  description: 'Phone numbers: international, in a national layout, or next to a word such as "call"',
  numeric: true,
  find(text, report, threshold) {
    eachMatch(NUMBER, text, ({ 0: run, index }) => {
      if (run.length < 7) return;
      // A bracket that is not closed inside the number belongs to the sentence, and so may a number before it.
      const lead = run[0] === '(' && !run.includes(')') ? 1 : 0;
      const later = /^[1-9]\d{1,5} (?=\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})/.exec(run)?.[0].length ?? 0;
      const start = index + lead + later;
      const value = leadingNumber(run.slice(lead + later));
      const end = start + value.length;
      NUMBER.lastIndex = Math.max(end, index + 1);
      const digits = value.replace(/\D/g, '');
      if (
        digits.length < 7 ||
        digits.length > 15 ||
        /^(?:-[\dA-Za-z]{4}|(?!\.0\b)[.:]\d)/.test(text.slice(end, end + 5))
      )
        return;
      const confidence = confidenceOf(value, digits, textBefore(text, start, 48), text.slice(end, end + 16), threshold);
      if (confidence > 0 && !isSampleInCode(text, start, end)) report('PHONE', start, end, confidence);
    });
  },
};
