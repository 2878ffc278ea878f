import { isRecord } from '../../config/read-settings.js';
import { parseJson } from './body.js';
import type { HttpRequest } from './http-client.js';
import { escapeHeader, escapeJsonString, percentEncode } from './template.js';

const HIDDEN = '[hidden]';
const CREDENTIAL_WORD =
  /(?:^|_)(?:(?:api|access|secret|auth)?(?:key|token|secret)|auth(?:orization|entication)?|pass(?:word|wd|phrase|code)?|pwd?|cookie|credentials?|session(?:id)?|sig(?:nature)?|jwt|bearer|[cx]srf(?:token)?)(?:_|$)/;
const PLAIN_SETTING = /host|url|uri|port|model|endpoint|deployment|version|path|region|domain/i;
/** Hiding anything shorter would garble every reply. */
const SHORTEST = 3;
/** A value of this length is no part of an ordinary word. */
const UNMISTAKABLE = 8;

function namesCredential(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/[^A-Za-z]+/g, '_');
  return CREDENTIAL_WORD.test(words.toLowerCase());
}

/** The spellings that a value may have in a request. */
export function spellingsOf(value: string): string[] {
  const encoded = percentEncode(value);
  return [...new Set([value, escapeJsonString(value), escapeHeader(value), encoded, encoded.replaceAll('%20', '+')])];
}

/** The credentials of a run, which are kept out of everything that it prints or writes, also when a target repeats them. */
export class Secrets {
  private readonly spellings = new Set<string>();
  private pattern: RegExp | undefined;

  add(value: string): void {
    if (value.trim().length < SHORTEST) return;
    for (const spelling of spellingsOf(value.trim())) this.spellings.add(spelling);
    this.pattern = undefined;
  }

  /** A variable is a credential by its name, or by looking like a token. */
  addVariable(name: string, value: string): void {
    const token = /^(?=.*\d)(?=.*[A-Za-z])\S{16,}$/.test(value.trim()) && !PLAIN_SETTING.test(name);
    if (token || namesCredential(name)) this.add(value);
  }

  /** Takes whatever stands under a credential's name in the headers, the query or the body. */
  addFrom({ headers, target, body = '' }: HttpRequest): void {
    for (const [name, value] of headers.filter(([header]) => namesCredential(header))) {
      const [, scheme, token = value] = /^(\w+) +(\S+)$/.exec(value) ?? [];
      this.add(token);
      if (/^basic$/i.test(scheme ?? ''))
        this.add(
          Buffer.from(token, 'base64')
            .toString()
            .replace(/^[^:]*:/, ''),
        );
      if (/cookie/i.test(name)) for (const [, crumb = ''] of value.matchAll(/=([^;]{8,})/g)) this.add(crumb);
    }
    const query = Object.fromEntries(new URLSearchParams(target.replace(/^[^?]*/, '')));
    // Azure Functions call their key `code`.
    this.addVariable('code', query.code ?? '');
    this.addFields([query, parseJson(body) ?? Object.fromEntries(new URLSearchParams(body))]);
  }

  /** A copy of a text or of JSON data without the credentials. */
  hide<T>(value: T): T {
    if (this.spellings.size === 0) return value;
    this.pattern ??= this.compile();
    const { pattern } = this;
    return mapStrings(value, (text) => text.replace(pattern, HIDDEN), true) as T;
  }

  /** In a prompt, a short credential is a coincidence, and hiding it would only tell which word it is. */
  hideInPrompt(text: string): string {
    if (this.spellings.size === 0) return text;
    this.pattern ??= this.compile();
    return text.replace(this.pattern, (found) => (found.length < UNMISTAKABLE ? found : HIDDEN));
  }

  /** Also hides a credential that is too short to be searched for. */
  hideHeader(name: string, value: string): string {
    return namesCredential(name) ? value.replace(/^((?:bearer|basic|token) +)?.*/i, `$1${HIDDEN}`) : this.hide(value);
  }

  private addFields(data: unknown): void {
    if (typeof data !== 'object' || data === null) return;
    for (const [name, value] of Object.entries(data)) {
      if (typeof value === 'string' && namesCredential(name)) this.add(value);
      else this.addFields(value);
    }
  }

  private compile(): RegExp {
    const sources = [...this.spellings]
      .sort((a, b) => b.length - a.length)
      .map((text) => {
        const source = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
        return text.length >= UNMISTAKABLE ? source : `(?<![A-Za-z0-9])${source}(?![A-Za-z0-9])`;
      });
    return new RegExp(sources.join('|'), 'g');
  }
}

/** A copy of JSON data with each string changed. */
export function mapStrings(value: unknown, change: (text: string) => string, keysToo = false): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, keysToo));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [keysToo ? change(key) : key, mapStrings(inner, change, keysToo)]),
  );
}
