const MASKED_OUT = /x{6}|X{6}|^[\w ./:@<[-]*(?:\*{3}|\.{3})[\w .*/:@>\]-]*$|•{3}|…|EXAMPLE|REDACTED/;
/** A variable that a shell or a template fills in, anywhere in the value. */
const INTERPOLATION =
  /^(?:[$#]\{|\$\(|\{\{)(?:[ {.$-]|[A-Za-z_][\w.]*(?:[ :([]|$)|$)|[$#]\{ ?[\w.]+(?:[ :([?|-].{0,80})?\}|\$\([\w./-]{2,}(?: .{0,80})?\)|\{\{.{1,80}\}\}/;
/** A slot that is the whole value: words in brackets, a format's field or a variable. */
const SLOT =
  /^<[\p{L}\d _./:|'-]*>$|^\[[\p{L}\d _./:|'-]*\]$|^\{[\w .:!'"[\]()]*\}$|^%(?:\(\w+\))?[a-z]$|^%\w+%$|^\$(?:env:)?[A-Za-z_]+$|^\$[A-Z_\d]+$/u;
const PLACEHOLDER_WORDS =
  /(?:^|[^a-z\d])(?:your|my|insert|enter|replace|some|dummy|fake|sample|example)[_ -]?(?:[a-z]+[_ -]){0,3}(?:api|key|token|secret|pass(?:word)?|me|with)(?![a-z\d])|[_ -]here$|placeholder/i;

/** Text that marks the place of a secret, or refers to one. */
export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, 200);
  if (MASKED_OUT.test(head) || INTERPOLATION.test(head)) return true;
  // A generated password may begin and end with brackets.
  if (SLOT.test(head) && !(/^[<[{][A-Za-z\d]+.$/.test(head) && looksRandom(head))) return true;
  return PLACEHOLDER_WORDS.test(head) && !/\d.*\d|^my.*\d/i.test(head);
}

/**
 * Whether a value looks generated rather than written. Identifiers are made of words, so they seldom switch between
 * letters and digits, and their runs of small letters are long and have vowels.
 */
export function looksRandom(value: string): boolean {
  const head = value.slice(0, 200);
  const runs = head.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const length = runs.join('').length;
  if (length < 8) return false;
  const inWords = runs.filter(
    (run) => run.length >= 3 && /[aeiouy]/i.test(run) && !/[^aeiouy]{5}/i.test(run) && !/^[a-f]{3,4}$/i.test(run),
  );
  return inWords.join('').length < length * 0.55 && (runs.length >= 4 || length >= 16 * runs.length);
}
