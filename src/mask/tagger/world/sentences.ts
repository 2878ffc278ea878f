import { keyOf, type Writing } from './units.js';
import { frequency, Home, hashOf, home, ON_ANY_LIST, type WordTable } from './words.js';

const LONGEST_SENTENCE = 600;
/** A full stop after an initial, a short title or a German ordinal ends no sentence. */
const SENTENCE_END = /[\n。！？।؟]|[.!?](?<!(?<![\p{L}\d])(?:\p{Lu}\p{Ll}{0,2}|\d\d?|Prof|Mlle|\p{L}|डॉ)\.)(?=\s)/u;
const KANA = /[\u3005\u3041-\u30fa]/;
export const LETTERS: Record<Writing, RegExp> = {
  roman: /[A-Za-z]/,
  german: /[A-Za-z]/,
  cyrillic: /[\u0400-\u052f]/,
  arabic: /[\u0621-\u064a]/,
  devanagari: /[\u0904-\u0939]/,
  chinese: /[\u3400-\u9fff]/,
  japanese: /[\u3041-\u30fa\u3400-\u9fff]/,
  korean: /[\uac00-\ud7a3]/,
};
const OTHER_SCRIPTS = ['cyrillic', 'arabic', 'devanagari', 'korean'] as const;
/** The tagger would take their words for names, as it has never seen them. */
const PERSIAN_OR_URDU = /[\u06a9\u06cc\u06d2]/;
const OTHER_SCRIPT = /[\u0400-\u097f\u3041-\ud7a3]/;

const wordSet = (words: string) => new Set(words.split(/\s+/));
/** The commonest words, which English text quotes too often for their frequencies to tell where they belong. */
const GERMAN = wordSet(`der die das und ist nicht ein eine mit von den dem im zu auf für sich ich hat wurde sie bitte
  wie wer wir nach aus oder auch sind einen einer wird hatte`);
const ROMAN =
  wordSet(`le la les de des du et est un une que qui pour avec dans je el los las del y en es por con para se
  una os da dos das em um uma não é ao à`);
/** English, and the neighbours that the tagger was not trained on: Italian, Dutch and others. */
const UNREAD = wordSet(`the of and to is that for with you it this are be by from at my i we di che è della gli nel sono
  per questo het een zijn voor niet och att yang untuk ang ya kwa`);
/** English text has neither in most sentences. Two searches are quicker than one for both. */
const FOREIGN_LETTER = /[^ -~](?<=[\u00c0-\u024f\u0400-\u097f\u3041-\ud7a3])/i;
const FOREIGN_WORD = new RegExp(
  String.raw`\b(?:${[...GERMAN, ...ROMAN].filter((word) => /^[a-z]+$/.test(word)).join('|')}) `,
  'i',
);

export const mayBeForeign = (text: string) => FOREIGN_LETTER.test(text) || FOREIGN_WORD.test(text);

function lengthToLastPause(window: string): number {
  if (window.length < LONGEST_SENTENCE) return window.length;
  const pause = window.slice(LONGEST_SENTENCE / 2).search(/[,，、;\s][^,，、;\s]*$/) + 1;
  return pause > 0 ? LONGEST_SENTENCE / 2 + pause : window.length;
}

export function* sentencesOf(text: string): Generator<{ sentence: string; offset: number }> {
  for (let offset = 0; offset < text.length; ) {
    const window = text.slice(offset, offset + LONGEST_SENTENCE);
    const length = window.search(SENTENCE_END) + 1 || lengthToLastPause(window);
    yield { sentence: window.slice(0, length), offset };
    offset += length;
  }
}

/** Each word that is at home in one language votes for it. Names and most code have no vote. */
export function votesIn(sentence: string, words: WordTable): Record<'english' | 'german' | 'romance', number> {
  const votes = [0, 0, 0, 0];
  let hasGermanNoun = false;
  for (const [place, word] of (sentence.match(/[A-Za-z\u00c0-\u024f]+/g) ?? []).entries()) {
    const lower = word.toLowerCase();
    const facts = words.facts(hashOf(keyOf(word)));
    if (word !== lower && place > 0) {
      hasGermanNoun ||= home(facts) === Home.german && frequency(facts) >= 2 && !(facts & ON_ANY_LIST);
      continue;
    }
    let language: number =
      frequency(facts) >= 2 && word.length > 2 && !(facts & ON_ANY_LIST) ? home(facts) : Home.shared;
    if (UNREAD.has(lower)) language = Home.english;
    else if (GERMAN.has(lower)) language = Home.german;
    else if (ROMAN.has(lower)) language = Home.romance;
    votes[language] = (votes[language] as number) + 1;
  }
  const english = votes[Home.english] as number;
  const german = (votes[Home.german] as number) + Number(hasGermanNoun && english === 0);
  const romance = (votes[Home.romance] as number) + Number(sentence.includes('¿'));
  return { english, german, romance };
}

function latinWriting(sentence: string, words: WordTable): Writing | undefined {
  const { english, german, romance } = votesIn(sentence, words);
  if (Math.max(german, romance) < 2 * english + 2) return undefined;
  return german > romance ? 'german' : 'roman';
}

/** The writings in a sentence, other than English. */
export function writingsOf(sentence: string, words: WordTable): Writing[] {
  if (!OTHER_SCRIPT.test(sentence)) {
    const latin = latinWriting(sentence, words);
    return latin ? [latin] : [];
  }
  const writings: Writing[] = OTHER_SCRIPTS.filter(
    (script) => LETTERS[script].test(sentence) && !(script === 'arabic' && PERSIAN_OR_URDU.test(sentence)),
  );
  if (KANA.test(sentence)) writings.push('japanese');
  else if (LETTERS.chinese.test(sentence)) writings.push('chinese');
  return writings;
}
