import { OWN_SCRIPT_NAME } from '../span-types.js';
import { worldFactsOf as factsOf } from '../tagger/world/model.js';
import { GIVEN, SURNAME } from '../tagger/world/words.js';
import { caseLike } from '../text/characters.js';
import type { Draft, Form } from './form.js';
import { person } from './person.js';

/** Like the rest of this folder, these pieces and their order are a stored format. They make names that are no word. */
const PIECES = {
  cyrillicStart: 'вер зар мил тих рад бел гор лад свет яр дар люб стан хол жур кром нев пол трос шел'.split(' '),
  cyrillicMiddle: 'ове ими ола уре ази ено ило аве оди ума ети озе'.split(' '),
  cyrillicEnd: [...'лнрмтд'],
  arabicStart: 'زهر نعم سرح درو غزل شمر برك حمد رشد طلح فرح كنع'.split(' '),
  arabicMiddle: 'اوز يند وار ازم يلم وند اسن يرب'.split(' '),
  arabicEnd: 'ان ون ين اني اوي'.split(' '),
  devanagariStart: 'वि सु नि प्र अभि चि रु दे मृ तन हे शौ'.split(' '),
  devanagariMiddle: 'लव रव मथ नव दव जव हल कव'.split(' '),
  devanagariEnd: 'ेश ांश ित ेंद्र ाक्ष िक'.split(' '),
  katakana: [...'ガギグゲザゼゾダデバベボミムメネノヴ'],
  hiragana: [...'ゆみさなほれのえすねふめ'],
  // Both lists have only characters that simplified and traditional Chinese write alike.
  chineseSurname: '亓官 漆雕 公冶 宰父 左丘 羊舌 梁丘 公皙 南郭 子桑 叔夙 胡母 公罔 北郭 太叔 申屠'.split(' '),
  chineseGiven: [...'琨珩芃芮昶翊祺淳泓沅岑峻崧柯桐楠棠瑾璟皓禹筠苓茗萱蔚旻晟朔澈'],
  japaneseStart: [...'鵜鷺椚樫葦笹柊榊梶菰楢槙蓼粟鴫鮎'],
  japaneseEnd: [...'森塚瀬沼洞淵垣脇畠峰'],
  japaneseGiven: [...'凪朔柾惺颯絃琉燈紬澪廉暁梛頼'],
  koreanSurname: [...'탁편빙옹견팽좌묵궉뇌'],
  koreanMiddle: [...'휘겸람률린늠륜렴'],
  // A particle's form depends on whether the name ends in a vowel, in ㄹ or in another consonant.
  koreanEnd: [[...'휘규효채우후'], [...'율솔결렬필'], [...'겸람온찬린혁']],
};
/** Each further piece makes room for more names, once so many candidates were taken. */
const ATTEMPTS_FOR_EACH_PIECE = 6;
const WORD =
  /[\p{sc=Han}々]+|[\p{sc=Katakana}ー]+|\p{sc=Hiragana}+|\p{sc=Hangul}+|(?:(?![\u3005-\ud7af])[\p{L}\p{M}])+/gu;
const CHINESE_SURNAMES =
  '王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖田董袁潘蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁沈姚卢盧姜崔钟鍾谭譚陆陸汪范廖贾賈夏高金任秦邱江尹薛雷侯陶贺顾毛郝龚邵钱严戴莫孔汤';
const ARABIC_LINKS = new Set(['بن', 'بنت', 'ابن', 'أبو', 'ابو', 'آل']);
/** A Russian name's stem, the end of it that decides how it declines, and its ending. */
const DECLINED =
  /^(.{2,}?)(?:([оеё]в|[иы]н|[сц]к)(?:ого|ому|[ыи]ми?|[ыи]х|[аеиоуыяюй]*|ом)|(?<![аеёиоуыэюя])[аеёийоуыьэюя]*)$/i;

function pieces(draft: Draft, seed: string, ...lists: string[][]): string {
  const random = draft.random(seed.toLowerCase());
  const extra = Array(Math.min(4, Math.floor(draft.attempt / ATTEMPTS_FOR_EACH_PIECE))).fill(lists.at(-2) ?? lists[0]);
  return [...lists.slice(0, -1), ...extra, ...lists.slice(-1)].map((list) => random.pick<string>(list)).join('');
}

/** A part's stand-in is issued on its own, so that no two people share it and the model may use it alone. */
function part(value: string, draft: Draft): string {
  return draft.attempt === 0 ? draft.part(OWN_SCRIPT_NAME, value) : (standInWord(value, draft) ?? value);
}

/** The stem has a stand-in of its own and the ending stays, so the name comes back in any case that the model uses. */
function cyrillic(word: string, draft: Draft): string {
  const [, root = word, suffix = ''] = DECLINED.exec(word) ?? [];
  const stem = root + suffix;
  if (stem !== word) return part(stem, draft) + word.slice(stem.length);
  const lastLetter = suffix ? PIECES.cyrillicEnd : [root.slice(-1).toLowerCase()];
  const invented = pieces(draft, stem, PIECES.cyrillicStart, PIECES.cyrillicMiddle, lastLetter);
  return caseLike(word, invented + suffix.toLowerCase());
}

function han(word: string, draft: Draft): string {
  const isChinese = word.length <= 3 && CHINESE_SURNAMES.includes(word.charAt(0));
  const isJapaneseSurname = (length: number) =>
    factsOf(word.slice(0, length)) & SURNAME && !(isChinese && word.length - length === 1);
  const cut = [3, 2].find((length) => length <= word.length && isJapaneseSurname(length)) ?? Number(isChinese);
  if (cut > 0 && cut < word.length) return part(word.slice(0, cut), draft) + part(word.slice(cut), draft);
  if (cut === 1) return pieces(draft, word, PIECES.chineseSurname);
  if (cut > 1) return pieces(draft, word, PIECES.japaneseStart, PIECES.japaneseEnd);
  const letters = factsOf(word) & GIVEN ? PIECES.japaneseGiven : PIECES.chineseGiven;
  return pieces(draft, word, letters, letters);
}

function hangul(word: string, draft: Draft): string {
  // A surname of one syllable is too short to be restored alone.
  const surname = pieces(draft, word.charAt(0), PIECES.koreanSurname);
  if (word.length === 3) return surname + part(word.slice(1), draft);
  const finalConsonant = (word.charCodeAt(word.length - 1) - 0xac00) % 28;
  const ends = PIECES.koreanEnd[finalConsonant === 0 ? 0 : finalConsonant === 8 ? 1 : 2] as string[];
  return (word.length === 2 ? '' : surname) + pieces(draft, word, PIECES.koreanMiddle, ends);
}

function standInWord(word: string, draft: Draft): string | undefined {
  if (/^\p{sc=Cyrillic}/u.test(word)) return cyrillic(word, draft);
  if (/^[\p{sc=Han}々]/u.test(word)) return han(word, draft);
  if (/^\p{sc=Hangul}/u.test(word)) return hangul(word, draft);
  if (/^\p{sc=Hiragana}/u.test(word)) return pieces(draft, word, ...Array(4).fill(PIECES.hiragana));
  if (/^[\p{sc=Katakana}ー]/u.test(word)) return `${pieces(draft, word, ...Array(3).fill(PIECES.katakana))}ル`;
  if (/^\p{sc=Arabic}/u.test(word)) {
    const name = pieces(draft, word, PIECES.arabicStart, PIECES.arabicMiddle, PIECES.arabicEnd);
    return word.endsWith('ة') ? `${name}ة` : name;
  }
  if (!/^\p{sc=Devanagari}/u.test(word)) return person(word, draft);
  const name = pieces(draft, word, PIECES.devanagariStart, PIECES.devanagariMiddle, PIECES.devanagariEnd);
  return name + (/[\u093e\u0940]$/.exec(word)?.[0] ?? '');
}

/** A name in the script of the one that it stands for. */
export const ownScriptName: Form = (value, draft) => {
  const words = value.match(WORD) ?? [];
  if (words.every((word) => ARABIC_LINKS.has(word))) return undefined;
  if (words[0] === value) return standInWord(value, draft);
  return value.replace(WORD, (word) => {
    if (ARABIC_LINKS.has(word)) return word;
    const isInitial = /^\p{sc=Cyrillic}$/u.test(word);
    return isInitial ? caseLike(word, draft.random(word).pick(PIECES.cyrillicEnd)) : part(word, draft);
  });
};
