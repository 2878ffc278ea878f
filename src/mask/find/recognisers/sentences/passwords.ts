import { isInSourceCode } from '../../code-context.js';
import { anyOf, eachMatch, type ReportSpan, textBefore } from '../../span.js';
import { type Value, valueAt } from '../assigned-values.js';
import { isSecret } from '../secret-names.js';
import { isMeasure } from '../stated-secrets.js';
import { isExpression } from '../value-roles.js';
import { endsClause, isOneSentence, isOwned, leadsToLabel, leadsToValue, REACH, statesValue } from './grammar.js';

/** A German label may end a compound. An English one before its value is for `stated-secrets.ts`. */
const IN_LATIN_LETTERS = anyOf(String.raw`passwor[td] kennwort geheimzahl zugangscode mot\sde\spasse \bmdp
  code\s(?:secret|confidentiel|d['’]accès) contrase[ñn]a \bclave \bsenha palavra[\s-](?:passe|chave\sde\sacesso) \bpin`);
const IN_OTHER_SCRIPTS = anyOf(String.raw`парол(?:ь|я|ем) пин(?:-?код)? код\sдоступа кодовое\sслово
  كلم[ةه]\s(?:ال)?(?:مرور|سر)ي? (?:ال)?رقمي?\sالسري رمز\s(?:المرور|الدخول) باسوو?ردي? पासवर्ड पासकोड
  密[码碼] 口令 パス(?:ワード|コード) 暗証番号 비밀\s?번호 비번 패스워드 암호(?!화)`);
const LATIN_LABEL = new RegExp(`${IN_LATIN_LETTERS}(?![a-z_])`, 'gi');
const OTHER_LABEL = new RegExp(`${IN_OTHER_SCRIPTS}(?![а-я])`, 'gi');
const ENGLISH_LABEL = /^(?:password|pin)$/i;
/** After one of these, an English label is a loan word. */
const FOREIGN_LINK = /lautet|[à-ü\u0400-\ud7a3]/i;
/** "Clave" is also the key of a table, a cipher or a riddle, and a pin is also a chip's. */
const VAGUE_LABEL = /^(?:clave|pin)$/i;

/** Where a word begins, also in text without spaces. */
const WORD_START = /(?<=[\s:=«„“‘\u3000-\ud7af\uff00-\uff1f])[^\s:=«„“‘—–\u3000-\ud7af\uff00-\uff1f]/g;
const LAST_WORD = /[!-~À-ÿ]{4,}/g;
const LONGEST_WORD = 200;
const TOO_LONG = new RegExp(String.raw`^[^\s\u3000-\ud7af]{${LONGEST_WORD}}`);
const CLOSING = /[.,]?[»“”’].*|[।،؟?]$/;
const UNLIKE_A_WORD = /\p{L}.*\d|\d.*\p{L}|^\d{4,}$|\p{L}[@#$%^&*!]\p{L}/u;
const ADDRESS_OR_ORDINAL = /@[\w-]+\.[a-z]{2}|^\d+-?\p{Ll}{1,12}$/u;
/** What a password may be said to be: a participle or an adjective by its ending, or one of the commonest others. */
const STATE = new RegExp(
  `${anyOf(`[ai]d[oa] ée? ble vel [oó]ri[oa] aire ente ig lich bar iert [ыи]й [ое]н [иае]л ся`)}$|^${anyOf(String.raw`
    (?:ab|un)?ge\p{L}+ ver\p{L}+ falsch (?:un)?sicher schwach stark kurz lang leer weg alt neu korrekt geheim gut
    (?:in)?corr?ec?t[oa]? faux bon fort court long vide perdu (?:in)?valide simples? (?:in)?segur[oa] d[eé]bil fuerte forte
    frac[oa] c[ou]rt[oa] l[ao][rn]g[oa] vac[ií][oa] vazi[oa] f[aá]cil dif[ií]cil secret[oa]? es[ts]?[ae] otr[oa] outr[oa]
    igual mal[oa]? buen[oa] boa nuev[oa] nov[oa] ist[eё]к истёк секрет тайна`)}$`,
  'iu',
);

function wordAt(text: string, index: number): Value | undefined {
  if (TOO_LONG.test(text.slice(index, index + LONGEST_WORD))) return undefined;
  const value = valueAt(text, index);
  return value && !value.quoted ? { ...value, text: value.text.replace(CLOSING, '') } : value;
}

function isGenerated({ text: word }: Value): boolean {
  const head = word.slice(0, 128);
  return (
    word.length >= 4 &&
    UNLIKE_A_WORD.test(head) &&
    !isMeasure(head) &&
    !ADDRESS_OR_ORDINAL.test(head) &&
    !isExpression(head)
  );
}

/** A plain word is a password only where the sentence says so and then ends. */
function isStatedWord(
  text: string,
  label: RegExpExecArray,
  between: string,
  { start, text: word, quoted }: Value,
): boolean {
  const end = start + word.length;
  const after = text.slice(end, end + 12);
  if (!statesValue(between, after) || isInSourceCode(text, start, end)) return false;
  if (quoted || /[«„“「]\s?$/.test(between)) return !/\s/.test(word);
  if (!/^\p{L}{4,40}!?$/u.test(word) || !endsClause(after)) return false;
  if (between.endsWith(' lautet ')) return true;
  const isInOtherScript = label[0] >= '\u0400' && word < '\u0400';
  if (isInOtherScript) return between.length <= 16;
  if (word >= '\u0600' || STATE.test(word)) return false;
  return isOwned(textBefore(text, label.index, 32)) || (/^ ?: $/.test(between) && !VAGUE_LABEL.test(label[0]));
}

function valueAfter(text: string, label: RegExpExecArray, labelEnd: number, nextLabel: number): Value | undefined {
  // What stands after the next label is that one's, so no word is tried twice.
  const window = text.slice(labelEnd - 1, Math.min(labelEnd + REACH, nextLabel + 1));
  const isEnglish = ENGLISH_LABEL.test(label[0]);
  if (isEnglish && !FOREIGN_LINK.test(window)) return undefined;
  const isVague = VAGUE_LABEL.test(label[0]) && !isOwned(textBefore(text, label.index, 32));
  for (const { index } of window.matchAll(WORD_START)) {
    const between = window.slice(1, index);
    if (!isOneSentence(between)) break;
    const value = wordAt(text, labelEnd - 1 + index);
    if (!value || (isEnglish && !FOREIGN_LINK.test(between))) continue;
    const end = value.start + value.text.length;
    if (isVague && !/^(?: d[eoa]l? .*| es | ?: | lautet )$/.test(between)) continue;
    const isStated = isGenerated(value)
      ? leadsToValue(between, text.slice(end, end + 12))
      : !isVague && isStatedWord(text, label, between, value);
    if (isStated && isSecret('password', value.text, true)) return value;
  }
  return undefined;
}

function valueBefore(text: string, labelStart: number): Value | undefined {
  const window = textBefore(text, labelStart, REACH);
  const offset = labelStart - window.length;
  const starts: number[] = [];
  eachMatch(LAST_WORD, window, ({ 0: word, index }) => {
    if (/[\d@#$%^&*!]/.test(word)) starts.push(offset + index);
  });
  for (const start of starts.slice(-2)) {
    const value = wordAt(text, start);
    if (!value) continue;
    const between = text.slice(value.start + value.text.length, labelStart);
    // "Argon2id is the password hash" names a method. In English, only a password that has an owner counts.
    if (!leadsToLabel(between) || / the /.test(between)) continue;
    if (isGenerated(value) && isSecret('password', value.text, true)) return value;
  }
  return undefined;
}

export function findPasswords(text: string, report: ReportSpan): void {
  for (const labels of /[\u0400-\ud7a3]/.test(text) ? [LATIN_LABEL, OTHER_LABEL] : [LATIN_LABEL]) {
    const found: RegExpExecArray[] = [];
    eachMatch(labels, text, (label) => found.push(label));
    for (const [place, label] of found.entries()) {
      const nextLabel = found[place + 1]?.index ?? text.length;
      const value = valueAfter(text, label, label.index + label[0].length, nextLabel) ?? valueBefore(text, label.index);
      if (value) report('SECRET', value.start, value.start + value.text.length, 0.8);
    }
  }
}
