import { eachMatch, type ReportSpan, textBefore } from '../../span.js';
import { ID_LABELS, NATIONAL_ID_LABELS } from '../foreign-labels.js';
import { leadsToLabel, leadsToValue, mayMatchTest, REACH, wholeWords } from './grammar.js';

/** Documents whose name alone labels their number. A German one may end a compound. */
const NATIONAL = [
  NATIONAL_ID_LABELS,
  String.raw`(?:steuer|identifikations|sozialversicherungs|\bsv)-?(?:nummer|nr|id)|ausweis(?:es)?(?![a-z])`,
  wholeWords(String.raw`perso carte\s(?:nationale\s)?d['’]identité carte\svitale titre\sde\sséjour cni sécurité\ssociale
    dni nie nif curp rut cuil cuit nss documento(?:\snacional)?\sde\sidenti(?:dad|ficación|dade) carn[eé]t?\sde\sidentidad
    rg cpf pis nis (?:carteira|bilhete)\sde\sidentidade título\sde\seleitor снилс инн иин
    (?:ال)?هويت?[ةي] (?:ال)?إقامت?[ةي] (?:ال)?رقمي?\s(?:ال)?(?:قومي|وطني|مدني) पैन वोटर\sआईडी ssn`),
  String.raw`身份[证證]|マイナンバー|個人番号|在留カード|주민\s?(?:등록)?\s?(?:번호|증)|social security number`,
].join('|');
const OTHER = [
  ID_LABELS,
  `(?:kunden|konto|versicherten|versicherungs|personal|kassen|karten|akten)-?(?:nummer|nr)|reisepass(?:es)?|führerscheins?`,
  wholeWords(String.raw`passeport permis\sde\sconduire pasaporte (?:licencia|carn[eé]t?|permiso)\sde\sconducir passaporte cnh
    cartão\s(?:do\s)?sus (?:загран)?паспорт(?:а|е|ом)? паспортные\sданные полиса? водительское\sудостоверение
    جواز(?:ي|\s(?:ال)?سفري?)? رخص[ةت]\sالقيادة पासपोर्ट लाइसेंस (?:passport|account|policy|member|customer)\s(?:number|id)`),
  `[护護]照|[驾駕](?:照|[驶駛][证證])|社保卡?号|[账帐帳][号號]|パスポート|旅券|免許証|保険証|(?:口座|社員)番号|여권|면허증|계좌`,
].join('|');
const LABEL = new RegExp(`(${NATIONAL})|${OTHER}`, 'giu');
const mayHoldLabel = mayMatchTest(LABEL);

const NUMBER = /\d[A-Z\d]*(?:[./-][A-Z\d]+| \d{2,}(?![./:-]\d))*/g;
/** The letters that an id may open with. */
const SERIES = /(?<![\w.,/-])(?:[A-Z]{1,6}-?)?$/;
const DATE = /^\d{4}[./-]\d\d?[./-]\d\d?$|^\d\d?[./-]\d\d?[./-](?:\d\d){1,2}$|^(?:19|20)\d\d[ /-](?:19|20)\d\d$/;
const AMOUNT = /^(?:\w|,\d|\s?(?:[€$£%₽₹円元원]|eur|usd|pesos|reais|руб|रुप|ريال|جنيه|درهم|[万人件명건]))/i;
/** These name a number of their own, which a sentence about a document may well give. */
const OTHER_NUMBER =
  /tel[eé]|anruf|appel|llam|lig[au]|bestell|auftrag|commande|pedido|trámite|protocolo|antrag|demande|solicit|kost|preis|prix|co[uû]t|pre[cç]|cust|cuest|sal?do|solde|телефон|заказ|заявк|стои|هاتف|طلب|رسوم|फ़?ोन|शुल्क|आवेदन|[电電][话話]|订单|[费費]|料|[余餘]额|申[请請]|전화|수수료|잔액|접수/i;
const NUMBER_WORD =
  /^\s?(?:(?:mit\sder\s)?n(?:umm?[eé]ro?|úmero|r|o)\.?|номер|серия|رقم|नंबर|संख्या|号码?|の?番号|번호)[\s:]*$/i;
/** English has these in most sentences, and its labels before a value are for `labelled-ids.ts`. */
const ENGLISH = /\b(?:the|and|of|to|is|my|for|at|on|with|from)\b/;
const FEWEST_DIGITS = { alone: 6, withLetters: 4 };

function labelBefore(before: string, after: string): RegExpExecArray | undefined {
  if (ENGLISH.test(before.slice(-24)) || !mayHoldLabel(before)) return undefined;
  let nearest: RegExpExecArray | undefined;
  eachMatch(LABEL, before, (label) => {
    nearest = label;
  });
  if (!nearest) return undefined;
  const between = before.slice(nearest.index + nearest[0].length);
  if (/\d{3}/.test(between) || OTHER_NUMBER.test(between)) return undefined;
  return NUMBER_WORD.test(between) || leadsToValue(between, after) ? nearest : undefined;
}

function labelAfter(after: string): RegExpExecArray | undefined {
  if (!leadsToLabel(/^\D{0,12}?\p{L}[\p{L}\p{M} ]{0,12}/u.exec(after)?.[0] ?? '')) return undefined;
  LABEL.lastIndex = 0;
  const label = LABEL.exec(after);
  return label && leadsToLabel(after.slice(0, label.index)) ? label : undefined;
}

export function findIds(text: string, report: ReportSpan): void {
  eachMatch(NUMBER, text, ({ 0: number, index }, end) => {
    if (number.length < FEWEST_DIGITS.withLetters || number.length > 30) return;
    const series = SERIES.exec(textBefore(text, index, 8))?.[0];
    const fewest = series || /[A-Z]/.test(number) ? FEWEST_DIGITS.withLetters : FEWEST_DIGITS.alone;
    if (series === undefined || number.replace(/\D/g, '').length < fewest || DATE.test(number)) return;
    const start = index - series.length;
    const after = text.slice(end, end + REACH / 2);
    const label = AMOUNT.test(after)
      ? undefined
      : (labelBefore(textBefore(text, start, REACH), after) ?? labelAfter(after));
    if (label) report(label[1] ? 'NATIONAL_ID' : 'ID_NUMBER', start, end, 0.8);
  });
}
