import { commonRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import { anyOf, eachMatch, type ReportSpan, textBefore } from '../span.js';
import { isPlaceholder, looksRandom } from './secret-values.js';

/** A few short words, and then a long body. A token begins its run, or follows an equals sign or a colon. */
const TOKEN =
  /(?<=^|[=:])(?![A-Za-z_.-]{1,80}=[^=])((?:(?:[a-z][a-z\d]{0,11}|[A-Z][A-Z\d]{0,11})[_.~-]){1,3})([\w+/=.~-]{12,})/g;
/** A word in the prefix that says what follows. GitLab's prefixes are "gl" and an abbreviation. */
const CREDENTIAL_WORD =
  /(?:^|[_.-])(?:\w{0,4}key\w{0,3}|token|tkn?|\w{0,3}sec(?:ret|k)?|api|[aps]at|[rs]k|pw|oauth|live|gl[a-z]{1,5}t)[_.-]/i;
/** Objects' ids, public keys and digests are random too, and a model needs them as they are. */
const PUBLIC_PREFIX = new RegExp(
  `^${anyOf(String.raw`req msg resp rs fc ws call toolu srvtoolu mcptoolu mcp[lr]? chatcmpl cmpl asst thread run step file vs
    batch msgbatch ftjob gen conv cntr ctc evt sess cus cs pi ch sub si in il price prod acct txn pm seti pk pub\w* usr
    uid uuid guid id ulid cuid org proj dpl prj sha\d*(?![\d~]) md5 h1 blake\w* hash sig etag rev img tmp ssh ecdsa`)}[_.-]`,
  'i',
);
/** Keys whose prefix has no separator after it, or too short a body for the general test. */
const UNSEPARATED = new RegExp(
  `(?<=^|[=:])${anyOf(String.raw`
    LTAI[A-Za-z\d]{16,}  A3T[A-Z\d]{17}\b  (?:AKCp|cmVmd|EZ[AT]K|EAA[A-Z]|AQVN)[\w-]{32,}  4b1d(?![\da-f]+$)[A-Za-z\d]{36,}
    GR1348941[\w-]{20,}  (?:eyJrIjoi|ZXlK)[\w+/-]{60,}={0,2}  pat[A-Za-z\d]{14}\.[\da-f]{60,}  \w{36}_mmk
    A3(?:-[A-Z\d]{5,11}){5,6}  SK[\dA-Fa-f]{32}\b  s\.(?=[A-Za-z]{0,23}\d)[A-Za-z\d]{24}\b
  `)}`,
  'g',
);
const ENCODED_ARMOUR = /(?<=^|[=:])LS0tLS1CRUdJTi[A-Za-z\d+/]{60,}={0,2}/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** Ids that sort by time, such as ULIDs, all begin alike. */
const TIME_ORDERED_ID = /^01[a-f\d]{0,20}[g-zA-Z]/;
const FILE_OR_PATH = /\.[a-z]{1,5}\d?$|\/[a-z]{3,}[/.]/;
/** So many characters with none repeated are an alphabet. A random key repeats some. */
const SHORTEST_ALPHABET = 48;
const SHORTEST_BODY = { withCredentialWord: 12, otherwise: 30 };

/** A short key can spell words by chance, but it still changes between capitals, small letters and digits often. */
function isRandom(body: string): boolean {
  const head = body.slice(0, 200);
  return looksRandom(head) || (head.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)?.length ?? 0) * 3.3 >= head.length;
}

function isToken(prefix: string, body: string): boolean {
  const saysSo = CREDENTIAL_WORD.test(prefix);
  if (PUBLIC_PREFIX.test(prefix) || FILE_OR_PATH.test(body) || UUID.test(prefix + body.slice(0, 200))) return false;
  if (body.length >= SHORTEST_ALPHABET && new Set(body.slice(0, 200)).size === body.length) return false;
  // The body is one random stretch, and not words with a hash among them.
  const stretches = body.slice(0, 200).split(/[_.~-]/);
  const longest = Math.max(...stretches.map(({ length }) => length));
  const hasMixedCase = /[a-z]/.test(body) && /[A-Z]/.test(body);
  if (longest < (hasMixedCase ? 8 : 12) || (!/\d/.test(body) && !(hasMixedCase && body.length >= 16))) return false;
  if (stretches.some((stretch) => /^(?:[A-Z][a-z]{3,}){2,}$/.test(stretch))) return false;
  if (stretches.some((stretch) => /^[a-z]{5,}$/.test(stretch) && commonRank(factsOf(stretch)) > 0)) return false;
  if (!(/^[\da-f-]+(?:-X)?$/i.test(body) ? /[a-f]/i.test(body) : isRandom(body))) return false;
  if (saysSo) return body.length >= SHORTEST_BODY.withCredentialWord;
  // A vendor picks a prefix that nothing else has, and a plain word before a hash names what was hashed.
  const first = /^[a-z\d]+/i.exec(prefix)?.[0] ?? '';
  const isPlainWord = first.length > 3 && commonRank(factsOf(first.toLowerCase())) >= 2;
  return body.length >= SHORTEST_BODY.otherwise && !isPlainWord && !TIME_ORDERED_ID.test(body);
}

/** Finds keys of vendors that no list has. `run` is an unbroken run of a key's characters, at `offset` in the text. */
export function findPrefixedTokens(text: string, run: string, offset: number, report: ReportSpan): void {
  if (textBefore(text, offset, 7) === 'base64,') return;
  eachMatch(TOKEN, run, ({ 1: prefix = '', 2: written = '', index }) => {
    const body = written.endsWith('.') ? written.slice(0, -1) : written;
    const [start, end] = [offset + index, offset + index + prefix.length + body.length];
    const isCalled = text.slice(start, end).includes('.') && /^\)?\(/.test(text.slice(end, end + 2));
    if (!isCalled && isToken(prefix, body) && !isPlaceholder(body)) report('SECRET', start, end, 0.8);
  });
  eachMatch(UNSEPARATED, run, ({ 0: key, index }, end) => {
    const isBlob = key.length > 1000 || /[+/]/.test(run.charAt(end));
    if (!isBlob && isRandom(key.slice(-100)) && !isPlaceholder(key))
      report('SECRET', offset + index, offset + end, 0.9);
  });
  eachMatch(ENCODED_ARMOUR, run, ({ 0: key, index }, end) => {
    if (Buffer.from(key.slice(0, 64), 'base64').includes('PRIVATE KEY'))
      report('SECRET', offset + index, offset + end, 1);
  });
}
