import { eachMatch, type Recogniser, type ReportSpan } from '../span.js';
import { isPlaceholder, looksRandom } from './secret-values.js';

/** A URL's user, and all that follows up to the last at-sign that a host could come after. */
const URL_USER = /:\\?\/\\?\/[^\s:/"'<>]{0,100}:(?=(\S{1,200})@[\w[$-])/g;
const WELL_FORMED_PASSWORD = /^[^/"'<>`]+(?=@[\w[$-])/;
const SURE_HOST = /^@(?:localhost|[\w-]+(?:\.[a-z\d-]{2,})+|[\w-]+:\d{2,5})(?![\w@])/;
/** What follows the colon is a port, the rest of an IPv6 address, or the text after the URL. */
const NO_PASSWORD = /^(?:80|443|\d{4,5}|[A-Z_]{4,}|port|[\da-f:]*\](?::\d+)?)\\?[/"',)<]|["'], ?["']|:\/\//;
/** Each pattern ends with the secret, as its last group. */
const AUTH_SCHEME = /(?<![a-mo-z])(?:(bearer|token|apikey|bot)|basic)(?: {1,3}|%20)([\w.~+/=%-]{7,}[\w=/+-])/gi;
const CURL_USER = /\s(?:-u|--user|--proxy-user)[ =]?(?:\\?["'])?[^\s:"']{1,100}:([^\s"'\\]{1,200})/g;
const MYSQL_PASSWORD = /\bmysql\w{0,6} [^\n]{0,120}?(?<= )-p["']?([^\s"'\\]{3,200})/g;
const PASSWORD_FLAG =
  /\b(?:(?:sshpass|docker login|az login|mongosh|mongo)(?= )[^\n;|&]{0,120}? -p|redis-cli(?= )[^\n;|&]{0,120}? -a) ["']?([^\s"'\\;]{3,200})/g;
/** "Login: admin / hunter2". The password needs a digit or a sign, as "login: user/password" is only a description. */
const USER_AND_PASSWORD =
  /\b(?:login|creds|credentials)(?: is| are)?:? [\w.@-]{2,60}(?: \/ |[/:])((?=[^\s"'/]{0,40}[\d!@#$&*])[^\s"'/\\]{5,60}[^\s"'/\\.,;)])(?![\w/])/gi;
const SIGNED_URL = /[?&;](?:sig|X-Amz-Signature|X-Goog-Signature|Signature)=([\w%+/=-]{20,})/g;
const SAMPLE_PASSWORD = /^(?:pass(?:word|wd)?|pwd|secret|token|\W*)$/i;

function reportLast(match: RegExpExecArray, end: number, report: ReportSpan): void {
  const value = match.at(-1) as string;
  if (!isPlaceholder(value) && !SAMPLE_PASSWORD.test(value)) report('SECRET', end - value.length, end, 0.95);
}

/** People paste passwords into URLs without escaping them, so one may hold a slash, a quote or an at-sign. */
function findUrlPasswords(text: string, report: ReportSpan): void {
  eachMatch(URL_USER, text, ({ 1: longest = '' }, start) => {
    const formed = WELL_FORMED_PASSWORD.exec(text.slice(start, start + longest.length + 2))?.[0];
    const isWhole = formed && SURE_HOST.test(text.slice(start + formed.length, start + formed.length + 100));
    const value = isWhole || NO_PASSWORD.test(longest) ? formed : longest;
    if (!value || isPlaceholder(value) || SAMPLE_PASSWORD.test(value)) return;
    report('SECRET', start, start + value.length, 0.95);
    URL_USER.lastIndex = start + value.length;
  });
}

export const carriedSecrets: Recogniser = {
  name: 'carried-secret',
  types: ['SECRET'],
  description: 'Passwords in URLs and commands, Authorization headers and signed URLs',
  raw: true,
  find(text, report) {
    const visit = (match: RegExpExecArray, end: number) => reportLast(match, end, report);
    if (text.includes('@')) findUrlPasswords(text, report);
    if (text.includes('curl')) eachMatch(CURL_USER, text, visit);
    if (text.includes('mysql')) eachMatch(MYSQL_PASSWORD, text, visit);
    if (text.includes(' -')) eachMatch(PASSWORD_FLAG, text, visit);
    if (/[/:]/.test(text)) eachMatch(USER_AND_PASSWORD, text, visit);
    if (text.includes('=')) eachMatch(SIGNED_URL, text, visit);
    eachMatch(AUTH_SCHEME, text, (match, end) => {
      const [, scheme, value = ''] = match;
      if (!scheme) {
        if (/^[ -~]*:[ -~]*$/.test(Buffer.from(value, 'base64').toString('latin1'))) visit(match, end);
        return;
      }
      const inHeader = /authorization\W{1,8}$/i.test(text.slice(Math.max(0, match.index - 24), match.index));
      const isBearer = scheme.toLowerCase() === 'bearer' && (/\d/.test(value) || looksRandom(value));
      if (isBearer || (inHeader && !/^[A-Z_]+$|token$|key$/i.test(value.replace(/[a-z]{16,}/i, '0'))))
        visit(match, end);
    });
  },
};
