import type { TracedText } from './traced-text.js';

function pairs(from: string, to: string): Map<string, string> {
  return new Map(Array.from(from, (letter, index) => [letter, to.charAt(index)]));
}

function translate(word: string, table: Map<string, string>): string {
  return Array.from(word, (letter) => table.get(letter) ?? letter).join('');
}

const PLAIN_FORMS = new Map([
  ...pairs('‘’“”', `''""`),
  ...pairs('ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢɑɡɩȷ', 'abcdefghijklmnopqrstuvwyzagij'),
]);
/** V8 is slow to test a class of many ranges, so a simple one goes first. */
const FANCY_FORM = new RegExp(`[^ -~](?<=[${[...PLAIN_FORMS.keys()].join('')}])`, 'g');
const COMPOSABLE = /[^\p{ASCII}\p{M}]\p{M}*|.\p{M}+/gsu;
// Strike-through and stacked marks: what is left over once real accents have been composed.
const LOOSE_MARKS = /[\u0300-\u036f]+/g;

const TO_LATIN = new Map([
  ...pairs('асеорхуіјѕԁһӏԛԝѵкпгмтвнь', 'aceopxyijsdhlqwvknrmtbhb'),
  ...pairs('АВСЕНКМОРТХУІЈЅԚԜҮӀ', 'ABCEHKMOPTXYIJSQWYI'),
  ...pairs('αεικνορτυχγηϲϳωΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹ', 'aeikvoptuxyncjwABEZHIKMNOPTYXC'),
  ...pairs('օսոհց', 'ounhg'),
]);
const TO_CYRILLIC = pairs('aceopxykABCEHKMOPTXY', 'асеорхукАВСЕНКМОРТХУ');
const OTHER_ALPHABET = /[\u0370-\u058f]/;
const ALPHABETIC_WORD = /[\p{sc=Latin}\u0370-\u058f]+/gu;
const ONLY_LATIN_HAS = new RegExp(`[^\\P{sc=Latin}${[...TO_CYRILLIC.keys()].join('')}]`, 'u');
const LATIN_HAS_NOT = new RegExp(`(?![${[...TO_LATIN.keys()].join('')}])${OTHER_ALPHABET.source}`);
const NEIGHBOURHOOD = 30;

const LEET_DIGITS = pairs('013457', 'oieast');
const LEET_WORD = /\b[a-z013457]{2,16}\b/gi;
const DIGIT_IN_WORD = /[013457](?<=[a-z].)[013457]?(?=[a-z])/gi;
const SURELY_LEET = /(?<!\S)[a-z013457]{0,8}[g-z][013457]{1,2}[a-z][a-z013457]{0,10}(?=[\s,.!?]|$)/gi;

/** Full-width, mathematical, circled and small-capital letters become ordinary ones. */
export function foldToPlainForms(text: TracedText): TracedText {
  const isNormal = text.text.normalize('NFKC') === text.text;
  const normal = isNormal ? text : text.replace(COMPOSABLE, (character) => character.normalize('NFKC'));
  return normal.replace(FANCY_FORM, (form) => PLAIN_FORMS.get(form)).replace(LOOSE_MARKS, () => '');
}

/** Puts a word with borrowed letters back into its own alphabet, and leaves real Russian and Greek alone. */
export function foldLookAlikes(text: TracedText): TracedText {
  if (!OTHER_ALPHABET.test(text.text)) return text;
  return text.replace(ALPHABETIC_WORD, (word, { index, input }) => {
    if (!OTHER_ALPHABET.test(word)) return undefined;
    if (LATIN_HAS_NOT.test(word)) return ONLY_LATIN_HAS.test(word) ? undefined : translate(word, TO_CYRILLIC);
    if (ONLY_LATIN_HAS.test(word)) return translate(word, TO_LATIN);
    // Every letter is in both alphabets, so the words around it decide.
    const around = input.slice(Math.max(0, index - NEIGHBOURHOOD), index + word.length + NEIGHBOURHOOD);
    const isLatin = ONLY_LATIN_HAS.test(around) && !LATIN_HAS_NOT.test(around);
    return translate(word, isLatin ? TO_LATIN : TO_CYRILLIC);
  });
}

/** Reads digits as letters, but only among several words spelt that way, so that "utf8" and "h1" are safe. */
export function foldLeetspeak(text: TracedText): TracedText {
  if ((text.text.match(DIGIT_IN_WORD) ?? []).length < 3) return text;
  return text.replace(LEET_WORD, (word, { index, input }) => {
    if (!/\d/.test(word)) return undefined;
    const around = input.slice(Math.max(0, index - 2 * NEIGHBOURHOOD), index + 2 * NEIGHBOURHOOD);
    return (around.match(SURELY_LEET) ?? []).length >= 3 ? translate(word, LEET_DIGITS) : undefined;
  });
}
