import { eachMatch, type Recogniser, type ReportSpan } from '../span.js';
import { isPlaceholder, looksRandom } from './secret-values.js';

const KEY_BEGIN = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
/** One line of a key, after a break that may be indented, commented out or part of a joined string. */
const KEY_LINE =
  /(?:[\s"'+,>#*]|\\[nr]){0,80}?(?:(-----END [A-Z\d ]{1,40}-----)|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n"]{1,100}|([A-Za-z\d+/=]+))/y;

export const privateKeys: Recogniser = {
  name: 'private-key',
  types: ['SECRET'],
  description: 'PEM, OpenSSH and PGP private keys, whole or cut short',
  find(text, report) {
    if (!text.includes('PRIVATE KEY')) return;
    eachMatch(KEY_BEGIN, text, ({ index }, headerEnd) => {
      let end = headerEnd;
      let shortLines = 0;
      KEY_LINE.lastIndex = headerEnd;
      for (let line = KEY_LINE.exec(text); line && shortLines < 3; line = KEY_LINE.exec(text)) {
        const [, footer, body] = line;
        if (footer && end > headerEnd) end = KEY_LINE.lastIndex;
        if (footer) break;
        if (body === undefined) continue;
        // A short line is the key's last, or the first word of what follows a key that was cut short.
        if (body.length >= 16 || (shortLines === 0 && looksRandom(body))) end = KEY_LINE.lastIndex;
        else shortLines++;
      }
      if (end > headerEnd) report('SECRET', index, end, 1);
      KEY_BEGIN.lastIndex = end;
    });
  },
};

/** Each pattern ends with the secret, as its last group. */
const URL_PASSWORD = /:\\?\/\\?\/[^\s:/"'<>]{0,100}:([^\s/"'<>`]{1,200})(?=@[\w[$-])/g;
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

export const carriedSecrets: Recogniser = {
  name: 'carried-secret',
  types: ['SECRET'],
  description: 'Passwords in URLs and commands, Authorization headers and signed URLs',
  raw: true,
  find(text, report) {
    const visit = (match: RegExpExecArray, end: number) => reportLast(match, end, report);
    if (text.includes('@')) eachMatch(URL_PASSWORD, text, visit);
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
