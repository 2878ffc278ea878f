import { anyOf } from '../../span.js';

// How a sentence ties a label to its value, in the eleven languages. The lists are model-written.

/** How far from its value a label may begin. */
export const REACH = 80;

const LETTER = String.raw`[\p{L}\p{M}]`;
/** Like `anyOf`, for whole words in any script that has spaces. */
export const wholeWords = (patterns: string) => `(?<!${LETTER})${anyOf(patterns)}(?!${LETTER})`;

/**
 * Makes a quick test that rules out most English text for a pattern with `wholeWords` and the flags `iu`.
 * In ASCII, the pattern needs neither Unicode's letters nor its case folding, which are slow.
 */
export function mayMatchTest({ source }: RegExp): (text: string) => boolean {
  const inAscii = new RegExp(source.replaceAll(LETTER, '[a-z]'), 'i');
  return (text) => /[\u0080-\uffff]/.test(text) || inAscii.test(text);
}

const IS = wholeWords(`is was ist war lautete? hei(?:ß|ss)t est était sera es era será sería é seria é\\x20o
  это будет была? такой такая следующий هي هو है हैं था`);
const CHANGED_TO = wholeWords('auf zu en par a por para на إلى الى बदलकर');
/** Articles and adverbs, which may stand between the verb and the value. */
const FILLER = wholeWords(`jetzt nun übrigens noch immer wieder einfach die der le la maintenant désormais toujours
  bien el ahora o a agora теперь сейчас الآن यह ये अब`);
const POSSESSIVE = wholeWords(`my our his her (?:mein|unser|sein|ihr|dein)e?[nmrs]? mon ma notre son sa ton votre
  mi nuestr[oa] su tu meu minha noss[oa] seu sua мо[йяёе] моего наша? его е[её] ваша? मेर[ाीे] हमार[ाी] उसक[ाी] आपक[ाी] 제 내`);
const QUOTE = `["'«„“‘「『\`]`;
const CLOSING_QUOTE = `["'»“”’」』\`]`;
const SIGN = String.raw`[:：=—–→]|\s-(?=\s)|[是为為成了はがをに、은는이가]|n\.?[°º]|№|#`;

const SENTENCE_END = /[\n。！？।؟?!;]|\p{L}{4}\.\s|\.\s\p{Lu}\p{Ll}/u;
const ENDS_IN_LINK = new RegExp(String.raw`(?:${IS}|${SIGN})(?:\s${FILLER}){0,3}[\s,，*]{0,4}${QUOTE}?\s?$`, 'iu');
const ENDS_IN_CHANGE = new RegExp(String.raw`${CHANGED_TO}\s${QUOTE}?\s?$`, 'iu');
/** Hindi, Japanese and Korean put the verb after the value. */
const VERB_AFTER = new RegExp(
  `^${CLOSING_QUOTE}?\\s?(?:है|था|रखा|です|でした|になり|に(?:変更|設定)|입니다|이?에요|예요|이?야|이고|으?로 (?:바|변경|설정))`,
);
const CLAUSE_END = new RegExp(String.raw`^\s?${CLOSING_QUOTE}?(?:[ \t]*(?:$|[\r\n])|[.,;!)](?:\s|$)|[。，、।،])`);
const OWNED = new RegExp(String.raw`(?:${POSSESSIVE}\s(?:\p{L}{1,15}[\s-]){0,2}|[我私僕][的の]?\p{L}{0,4})$`, 'iu');
const FROM_VALUE_TO_LABEL = new RegExp(
  String.raw`^${CLOSING_QUOTE}?(?:,?\s(?:(?:das\s|c['’]|[—–-]\s)?${IS}|[—–])\s(?:${POSSESSIVE}|${wholeWords('the das die le el la o a')}|(?=[^\0-\u03ff]))|\s(?=[\u0900-\u0963])${POSSESSIVE}|\s?(?:就?是|[がは]|[이가은는]\s))[\p{L}\p{M}\s'’-]{0,24}$`,
  'iu',
);

export const isOneSentence = (words: string) => !SENTENCE_END.test(words);
export const endsClause = (after: string) => CLAUSE_END.test(after) || VERB_AFTER.test(after);
/** Whether the words before a label say whose it is. */
export const isOwned = (before: string) => OWNED.test(before);

/** Whether the words after a label say that it is what follows them, as in "for my account is" or "：". */
export const statesValue = (between: string, after: string) => ENDS_IN_LINK.test(between) || VERB_AFTER.test(after);

/** Whether a value belongs to the label before it: it is next to it, or is said to be it or to be its replacement. */
export function leadsToValue(between: string, after: string): boolean {
  if (!isOneSentence(between)) return false;
  if (!/\p{L}/u.test(between) || statesValue(between, after) || ENDS_IN_CHANGE.test(between)) return true;
  // Russian and Arabic need no verb. A short last word is a preposition, and then a thing's name follows.
  return /(?:[\u0400-\u06ff]{4}|بي) $/.test(between) && endsClause(after);
}

/** Whether a value belongs to the label after it, as in "… is my password". */
export const leadsToLabel = (between: string) => FROM_VALUE_TO_LABEL.test(between) && isOneSentence(between);
