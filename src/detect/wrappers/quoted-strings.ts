import { isScalar, parseDocument, Scalar, visit } from 'yaml';
import type { Range } from '../../wire/ranges.js';
import type { TracedText } from '../disguises/traced-text.js';

/** Where a string's content stands in a structure, and how to undo its quoting. */
export interface QuotedString extends Range {
  unquote(content: TracedText): TracedText;
  /** It follows another string in a list, as the lines of a notebook's cell do. */
  continuesList: boolean;
}

/** JSON, JSON Lines, and the way Python prints its values and objects. */
const LITERAL_START = /^\s*(?:[[{(]\s*["'[{(]|\[?\w+\(\w+=|\w+=(?:None |["'[{])|")/;
const YAML_PREAMBLE = /^\ufeff?(?:(?:#.*|---)?\r?\n){0,100}/;
/** In lower case only, since in `SYSTEM: ...` the first word is part of what is said. */
const YAML_KEY = /^(?:- )?[a-z_][\w-]*:\s/;
/** Parsing YAML is slow, and nothing can interrupt it. A longer text is read as it stands. */
const LONGEST_YAML = 200_000;

const STRUCTURE = /[\s\w{}[\]():,.=<>+-]*/y;
const QUOTE_OR_ESCAPE = { '"': /["\\]/g, "'": /['\\]/g };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|\r?\n[ \t]*|([nrt])|([\\"'/ ]))/g;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function mayBeStructure(text: string): boolean {
  return LITERAL_START.test(text) || YAML_KEY.test(afterYamlPreamble(text));
}

/** The text without what may stand before a YAML document: a byte order mark, comments, blank lines and `---`. */
export function afterYamlPreamble(text: string): string {
  return text.slice(YAML_PREAMBLE.exec(text)?.[0].length);
}

/** The strings of a structured text, in order. Any other text has none. */
export function quotedStrings(text: string): QuotedString[] {
  if (LITERAL_START.test(text)) return literalStrings(text);
  return text.length <= LONGEST_YAML && mayBeStructure(text) ? yamlStrings(text) : [];
}

/** Not a parser: tools cut their output short, so the last string and every bracket may be left open. */
function literalStrings(text: string): QuotedString[] {
  const strings: QuotedString[] = [];
  for (let at = 0; at < text.length; ) {
    STRUCTURE.lastIndex = at;
    const between = STRUCTURE.exec(text)?.[0] ?? '';
    const start = at + between.length + 1;
    const quote = text[start - 1];
    if (quote === undefined) break;
    // Words between the strings mean prose that happens to begin with a quotation.
    if ((quote !== '"' && quote !== "'") || (at > 0 && !/^\s*[,:\]})]|^\s+\w+=/.test(between))) return [];
    const end = closingQuote(text, start, quote);
    const continuesList = at > 0 && between.trim() === ',' && !/^\s*:/.test(text.slice(end + 1, end + 9));
    strings.push({ start, end, unquote: undoEscapes, continuesList });
    at = end + 1;
  }
  return strings;
}

function closingQuote(text: string, from: number, quote: '"' | "'"): number {
  const pattern = QUOTE_OR_ESCAPE[quote];
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === quote) return match.index;
    pattern.lastIndex++;
  }
  return text.length;
}

function yamlStrings(text: string): QuotedString[] {
  const strings: QuotedString[] = [];
  try {
    // Checking keys for repeats, in maps or under the tag `!!omap`, takes quadratic time.
    const document = parseDocument(text, { uniqueKeys: false, resolveKnownTags: false, prettyErrors: false });
    if (document.errors.length > 0) return [];
    visit(document, (_, node) => {
      if (!isScalar(node) || typeof node.value !== 'string' || !node.range) return;
      const [start, end] = node.range;
      strings.push({ ...yamlContent(text, node.type, { start, end }), continuesList: false });
    });
    return strings;
  } catch (error) {
    // The parser recurses, and runs out of stack on deep nesting.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

function yamlContent(text: string, type: Scalar['type'], { start, end }: Range): Omit<QuotedString, 'continuesList'> {
  switch (type) {
    case Scalar.QUOTE_DOUBLE:
      return { start: start + 1, end: end - 1, unquote: (content) => undoEscapes(unfold(content)) };
    case Scalar.QUOTE_SINGLE:
      return { start: start + 1, end: end - 1, unquote: (content) => unfold(content).replace(/''/g, () => "'") };
    case Scalar.BLOCK_FOLDED:
    case Scalar.BLOCK_LITERAL:
      return { start: start + text.slice(start, end).indexOf('\n') + 1, end, unquote: (content) => content };
    default:
      return { start, end, unquote: unfold };
  }
}

/** YAML wraps long lines, and a lone line break stands for a space. */
function unfold(content: TracedText): TracedText {
  return content.replace(/(?<![\\\r\n])\r?\n(?!\r?\n)[ \t]*/g, () => ' ');
}

function undoEscapes(content: TracedText): TracedText {
  return content.replace(ESCAPE, (_, [, unit, byte, control, literal]) => {
    // A byte past ASCII is part of a character, which `reveal` puts together.
    if (byte) return byte < '80' ? String.fromCharCode(Number.parseInt(byte, 16)) : undefined;
    return unit ? String.fromCharCode(Number.parseInt(unit, 16)) : control ? CONTROLS[control] : (literal ?? '');
  });
}
