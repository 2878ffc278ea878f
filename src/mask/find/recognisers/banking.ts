import { countrySpecs } from 'ibantools';
import { mod97, passesLuhn } from '../../text/checksums.js';
import { eachMatch, type Recogniser, textBefore } from '../span.js';

const CARD =
  /(?<![A-Za-z\d]|\d[.-])(?:\d{12,19}|\d{4}([ .\u00a0-])\d{4}\1\d{4}\1\d{1,4}(?:\1\d{3})?|\d{4}([ \u00a0-])\d{6}\2\d{4,5})(?![A-Za-z\d]|[.-]\d)/g;
/** Each network's prefixes with the lengths that it issues. */
const ISSUED =
  /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?|35\d{14}|6\d{15}(?:\d{3})?)$/;
const CARD_CUE =
  /card|\bcc\b|\bcc[_n]|\bpan\b|visa|amex|maestro|discover|credit|debit|karte|carte|tarjeta|\bpay|charge|\bbill|卡|カード|카드|карт/i;
const OTHER_CUE =
  /(?:(?<![a-z])(?:id|ts)|Id|time\w*|order|imei|isbn|ean|tracking|invoice|seed\w{0,6}|nonce)\W{0,4}(?:(?:no|number|is)\W{1,4}){0,2}$/i;

export const cards: Recogniser = {
  name: 'card',
  types: ['CREDIT_CARD'],
  description: "Payment card numbers, by the network's prefix and length and the Luhn check",
  numeric: true,
  find(text, report) {
    eachMatch(CARD, text, ({ 0: match, index }) => {
      // Three more digits after a full number are its security code, unless the check says otherwise.
      const value = match.length === 23 && !passesLuhn(match.replace(/\D/g, '')) ? match.slice(0, 19) : match;
      const digits = value.replace(/\D/g, '');
      const before = textBefore(text, index, 48);
      const end = index + value.length;
      if (/^(\d)\1+$/.test(digits) || before.endsWith('+')) return;
      const cued = CARD_CUE.test(before) || CARD_CUE.test(text.slice(end, end + 24));
      const grouped = value !== digits;
      const otherwise = !grouped && OTHER_CUE.test(before) && !CARD_CUE.test(before.slice(-16));
      let confidence = 0;
      if (!passesLuhn(digits)) confidence = cued && !otherwise && ISSUED.test(digits) ? 0.6 : 0;
      else if (ISSUED.test(digits)) confidence = otherwise ? 0.3 : 0.95;
      else if (cued && !otherwise) confidence = 0.75;
      else if (/^(?:5[06-8]|6|2131|1800|35)/.test(digits) && !otherwise) confidence = 0.5;
      if (confidence > 0) report('CREDIT_CARD', index, end, confidence);
    });
  },
};

const IBAN_START = /(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?=[ \u00a0-]?[A-Za-z\d]{4}[ \u00a0-]?[A-Za-z\d]{2})/g;

export const ibans: Recogniser = {
  name: 'iban',
  types: ['IBAN'],
  description: "Bank account numbers, by their country's length and the mod-97 check",
  numeric: true,
  find(text, report) {
    eachMatch(IBAN_START, text, ({ 0: head, index }) => {
      const length = countrySpecs[head.slice(0, 2).toUpperCase()]?.chars;
      if (!length) return;
      const groups = /^(?:[ \u00a0-]?[A-Za-z\d])+/.exec(text.slice(index, index + 2 * length))?.[0] ?? '';
      let account = '';
      let used = 0;
      for (; used < groups.length && account.length < length; used++) {
        if (/[A-Za-z\d]/.test(groups.charAt(used))) account += groups.charAt(used);
      }
      if (account.length < length || /[A-Za-z\d]/.test(text.charAt(index + used))) return;
      if (account.replace(/\D/g, '').length < length / 2) return;
      if (mod97(account.slice(4) + account.slice(0, 4)) === 1) report('IBAN', index, index + used, 1);
      else if (/iban/i.test(textBefore(text, index, 30))) report('IBAN', index, index + used, 0.7);
    });
  },
};
