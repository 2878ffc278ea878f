const LOWER_CASE = Uint16Array.from({ length: 0x2000 }, (_, code) =>
  String.fromCharCode(code).toLowerCase().charCodeAt(0),
);

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** Other scripts do not count: in Chinese or Thai a value touches the letters around it. */
export function isLatinLetter(code: number): boolean {
  if (code < 0x80) return (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
  return (code >= 0xc0 && code <= 0x24f && code !== 0xd7 && code !== 0xf7) || (code >= 0x1e00 && code <= 0x1eff);
}

export function isAlphanumeric(code: number): boolean {
  return isDigit(code) || isLatinLetter(code);
}

/** Lower case, with one kind of white space, hyphen and apostrophe. One UTF-16 unit always gives one. */
export function fold(code: number): number {
  if (code < 0x80) {
    if (code >= 0x41 && code <= 0x5a) return code | 0x20;
    return code >= 0x09 && code <= 0x0d ? 0x20 : code;
  }
  if (code === 0xa0 || code === 0x202f || code === 0x2009) return 0x20;
  if (code >= 0x2010 && code <= 0x2013) return 0x2d;
  if (code === 0x2019) return 0x27;
  return code < LOWER_CASE.length ? (LOWER_CASE[code] as number) : code;
}

const isSmallAscii = (code: number) => code >= 0x61 && code <= 0x7a;

export function capitalise(word: string): string {
  // `toUpperCase` is a call out of compiled code, and this runs for each digit of a stand-in.
  const first = word === '' ? 0 : word.charCodeAt(0);
  if (first < 0x61) return word;
  return (first <= 0x7a ? String.fromCharCode(first - 0x20) : word.charAt(0).toUpperCase()) + word.slice(1);
}

/** Writes `word` in lower case, in capitals or capitalised, whichever `model` is. */
export function caseLike(model: string, word: string): string {
  const first = model === '' ? 0 : model.charCodeAt(0);
  const isCapitalised = model.length > 1 && first >= 0x41 && first <= 0x5a && isSmallAscii(model.charCodeAt(1));
  if (isCapitalised || (model.length === 1 && isDigit(first))) return capitalise(word);
  const hasCapital = model !== model.toLowerCase();
  const hasSmall = isSmallAscii(first) || model !== model.toUpperCase();
  if (hasSmall && !hasCapital) return word.toLowerCase();
  return hasCapital && !hasSmall ? word.toUpperCase() : capitalise(word);
}

export function withoutAccents(word: string): string {
  return /^[A-Za-z]+$/.test(word) ? word : word.normalize('NFD').replace(/\p{M}/gu, '');
}
