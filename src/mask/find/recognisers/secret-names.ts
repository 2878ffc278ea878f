import { anyOf, eachMatch } from '../span.js';
import { PASSWORD_LABELS } from './foreign-labels.js';
import { isPlaceholder, looksRandom } from './secret-values.js';

/**
 * What a name promises of its value.
 * - `password`: anything a person might choose.
 * - `issued`: an API key or an access token, by a name that can mean nothing else.
 * - `credential`: perhaps something issued. A lexer has tokens too, so the value must be more than a word.
 * - `key`: little, since "key" and "auth" name many harmless things. The value itself has to look generated.
 */
export type SecretKind = 'password' | 'issued' | 'credential' | 'key';

const PASSWORD_ABROAD =
  anyOf(String.raw`mot\sde\spasse contraseña \bsenha kennwort wachtwoord hasło lösenord şifre пароль
  密码 密碼 パスワード 暗証番号 비밀번호 ${PASSWORD_LABELS}`);
const KEYWORD = new RegExp(
  String.raw`(${PASSWORD_ABROAD})|pass(?:word|wd|phrase|code|wort)?|pwd|secret|token|key|credentials?|auth|cookie|session(?:_?id|(?<=_session)(?==))|\b(?:pin|pw|cv[vc])\b|[密秘]钥|令牌|トークン`,
  'gi',
);
const HARMLESS_SUFFIX =
  /^(?:s|[_-]?(?:\d{1,2}|value|data|string|str|base|base64|b64|hex|hash|plain|raw|prod|production|dev|test|staging|live|old|new))?$/i;
const BEFORE_PASS = /(?:db|user|mail|smtp|admin|root|redis|mysql|ftp|auth|sql)[_-]?$/i;
const BEFORE_CREDENTIAL_KEY =
  /(?:api|access|secret|private|account|auth|signing|encryption|licen[cs]e|master|client|app|subscription|service|admin|session|storage|shared|consumer|openai|cohere|wandb|azure)[ _-]?$/i;
const ISSUED_NAME =
  /(?:(?:api|secret|access|signing|encryption|master)[ _-]?key|(?:api|access|auth|refresh|bearer|bot)[ _-]?token|(?:api|app|client|consumer|jwt|session|signing|webhook)[ _-]?secret)$/i;
const BEFORE_HARMLESS =
  /(?:^|[^a-z])(?:public(?:key)?|pub|publishable|primary|foreign|sort|partition|cache|idempotency|object|row|page|next|continuation|sync|eos|bos|pad|unk|mask|sep|cls)[ _-]?$|(?:^|[^a-z])(?:by|com|sur|tres|mon|hot|tur)$|Page$/i;
const NOT_A_VALUE =
  /^(?:true|false|null|nil|none|undefined|string|str|number|int|id|boolean|bool|any|unknown|bytes|(?:Uint8)?Array(?:Buffer)?|text|required|optional|empty|hidden|yes|no|on|off|new|await|async|function|bearer|basic)\W?$/i;
/** In code these are a field's name or its caption. */
const FIELD_NAME = /^(?:(?:new|old|current|confirm|user)?[ _-]?(?:pass|password|passwd|passphrase)|pwd|token)\W?$/i;
/** A URL, a path, a hash, a package's version, or a carrier that another recogniser takes apart. */
const SOMETHING_ELSE =
  /^(?:[a-z]+:\/\/|\.{0,2}\/[\w.-]+\/[a-z]+\b[\w./-]*$|~\/[\w./-]+$|-----|sha\d+-|[~^]?\d\d?\.\d\d?\.\d\d?$|Bearer |Basic )/;
const WORD_FOR_SECRET = new RegExp(
  `${PASSWORD_ABROAD}|(?<![a-z])(?:pass(?:word|wd|phrase|code|wort)?|pwd?|secret|token|(?:api)?key|credential)s?(?![a-z])`,
  'i',
);
const ONLY_WORDS = /^[\p{L}\p{M}\d ,.:;!?'’()*/-]+$/u;
/** An object's id, such as msg_… or a UUID, which a name has to call a secret before it is one. */
const OBJECT_ID = /^(?:[a-z]{2,10}[_-][A-Za-z\d]+|[\da-f]{8}-[\da-f-]{27})$/;

function kindOf(keyword: string, before: string): SecretKind | undefined {
  if (BEFORE_HARMLESS.test(before)) return undefined;
  const word = keyword.toLowerCase();
  const isVariable = keyword === keyword.toUpperCase() && before.endsWith('_');
  if (word === 'pass') return isVariable || BEFORE_PASS.test(before) ? 'password' : 'credential';
  if (/^(?:pass|pw|pin|cv)/.test(word) || (word === 'secret' && isVariable)) return 'password';
  if (ISSUED_NAME.test(before + word)) return 'issued';
  if (word === 'key') return isVariable || BEFORE_CREDENTIAL_KEY.test(before) ? 'credential' : 'key';
  return /^(?:auth|cookie|session)/.test(word) ? 'key' : 'credential';
}

/** Visits each word that may name a secret. `visit` may return an index from which to go on. */
export function eachSecretName(
  text: string,
  visit: (kind: SecretKind, before: string, end: number) => number | undefined,
): void {
  eachMatch(KEYWORD, text, ({ 0: keyword, 1: abroad, index }, end) => {
    const before = text.slice(Math.max(0, index - 24), index);
    const kind = abroad ? 'password' : kindOf(keyword, before);
    KEYWORD.lastIndex = (kind && visit(kind, before, end)) ?? end;
  });
}

/** `password_hash` still names a secret, but `password_length` and `token_type` do not. */
export function isHarmlessSuffix(suffix: string): boolean {
  return HARMLESS_SUFFIX.test(suffix);
}

function isCredential(value: string, literal: boolean): boolean {
  // Themes give each kind of token a colour.
  if (/\s|^#[\da-f]{6}$/i.test(value) || value.length < 6) return false;
  if (looksRandom(value) || /^\d{8,}$/.test(value)) return true;
  const hasLettersAndDigits = /\d/.test(value) && /[A-Za-z]/.test(value);
  if (!literal) return hasLettersAndDigits && /\d{3}|\d[a-z]+\d/i.test(value);
  return hasLettersAndDigits || /^[a-z]{20,}$|secret./i.test(value);
}

/** Whether one of the words of an identifier or a sentence is such as "password": `dbPassword`, but not `monkey`. */
export function speaksOfSecret(text: string): boolean {
  return WORD_FOR_SECRET.test(text.slice(0, 200).replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' '));
}

/** A form's caption or an error's text, which a table of messages keeps under the field's name. */
function isMessage(value: string): boolean {
  if (!/\s/.test(value)) return false;
  if (value.split(/\s+/).length > 8 || /\b(?:must|should|cannot|required) /.test(value)) return true;
  return ONLY_WORDS.test(value) && ((/pass|^\p{Lu}/u.test(value) && speaksOfSecret(value)) || /[:.?]$/.test(value));
}

function isPassword(value: string, literal: boolean): boolean {
  if (literal) return !isMessage(value);
  return !/\s/.test(value) && (looksRandom(value) || /\d|[a-z][!@#$%^&*]/i.test(value));
}

function isNoValue(value: string): boolean {
  return (
    value.length < 3 ||
    /^[:=_-]+$/.test(value) ||
    NOT_A_VALUE.test(value) ||
    isPlaceholder(value) ||
    SOMETHING_ELSE.test(value)
  );
}

function namesVariable(value: string): boolean {
  return /^[A-Z]+(?:_[A-Z\d]+)+$/.test(value) && !looksRandom(value);
}

/** In a setting with a sure name, even the word "password" is the secret. */
export function isSecretSetting(kind: SecretKind, value: string): boolean {
  const isSure = kind === 'password' || (kind === 'issued' && value.length >= 6);
  return isSure && !isNoValue(value) && !namesVariable(value);
}

/** `literal` says that the value cannot be a variable's name: it is quoted, or it is in a file of settings. */
export function isSecret(kind: SecretKind, value: string, literal: boolean): boolean {
  if (isNoValue(value) || FIELD_NAME.test(value)) return false;
  if (kind !== 'password' && /^secret\W?$/i.test(value)) return false;
  if (namesVariable(value) && (!literal || kind !== 'password' || speaksOfSecret(value))) return false;
  if (kind === 'password') return isPassword(value, literal);
  // A table of names may give `accessToken` the value `access_token`, or a header's name.
  if (
    kind === 'issued' &&
    literal &&
    /^\S{6,}$/.test(value) &&
    !(/^[A-Za-z_.:-]+$/.test(value) && speaksOfSecret(value))
  )
    return true;
  if (kind !== 'key') return isCredential(value, literal);
  return (
    value.length >= 20 &&
    /^[\w=-]{12}\S*$/.test(value) &&
    /\d/.test(value) &&
    !OBJECT_ID.test(value) &&
    looksRandom(value)
  );
}

/** Whether the whole of a JSON value is a secret, going by the key that holds it. */
export function isSecretField(key: string, value: string): boolean {
  let found = false;
  eachSecretName(key, (kind, _before, end) => {
    found ||=
      isHarmlessSuffix(key.slice(end)) &&
      (value.length <= 4096 || !/\s/.test(value)) &&
      isSecret(kind, value.trim(), true);
    return end;
  });
  return found;
}
