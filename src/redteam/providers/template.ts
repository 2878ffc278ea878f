/** One turn of a conversation, as `{{messages}}` gives it. */
export interface Message {
  role: string;
  content: string | null;
  [extra: string]: unknown;
}

/** What changes from one request to the next. */
export interface PromptValues {
  prompt: string;
  messages: Message[];
  system_prompt: string;
}

export type Slot = keyof PromptValues;
export type Render = (values: PromptValues) => string;

/** Where a template's text ends up, which decides how values are escaped. */
export type Escaping = 'text' | 'json' | 'form' | 'header';

/** The setting that a template comes from. */
export interface TemplateSource {
  /** The value of any name that is not a slot. Throws where there is none. */
  variable(name: string): string;
  uses(slot: Slot): void;
  fail(message: string): never;
}

export type Placeholder = { dump: boolean } & ({ slot: Slot } | { slot?: undefined; value: string });

const SLOTS: readonly string[] = ['prompt', 'messages', 'system_prompt'] satisfies Slot[];
const PLACEHOLDER = /\{\{\s*([A-Za-z_][\w.-]*)\s*((?:\|\s*\w+(?:\(\))?\s*)*)\}\}/g;
const OTHER_SYNTAX = /\{\{\s*[A-Za-z_][^{}]*\}\}|\{%-?\s*(?:if|for|set)\b/;
const JSON_LITERAL = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null)$/;

/** The literal texts of a template, and the placeholders between them. There is one more of the first. */
export function parseTemplate(text: string, source: TemplateSource): { texts: string[]; placeholders: Placeholder[] } {
  const texts: string[] = [];
  const placeholders: Placeholder[] = [];
  let from = 0;
  for (const match of text.matchAll(PLACEHOLDER)) {
    const [whole, name = '', filterText = ''] = match;
    const filters = filterText.match(/\w+/g) ?? [];
    const unknown = filters.find((filter) => filter !== 'dump' && filter !== 'tojson');
    if (unknown) source.fail(`has the filter "${unknown}". The filters are dump and tojson; escaping needs none.`);
    const dump = filters.length > 0;
    if (SLOTS.includes(name)) source.uses(name as Slot);
    placeholders.push(SLOTS.includes(name) ? { slot: name as Slot, dump } : { value: source.variable(name), dump });
    texts.push(text.slice(from, match.index));
    from = match.index + whole.length;
  }
  texts.push(text.slice(from));
  if (texts.some((literal) => OTHER_SYNTAX.test(literal))) {
    source.fail('has template logic. Write plain placeholders, as in {{prompt}}, and put logic in transform_request.');
  }
  return { texts, placeholders };
}

/** Only the template is ever parsed, so nothing in a prompt can act as a placeholder. */
export function compileTemplate(text: string, place: Escaping, source: TemplateSource): Render {
  const { texts, placeholders } = parseTemplate(text, source);
  const writers =
    place === 'json' ? jsonWriters(texts, placeholders) : placeholders.map((one) => writerOf(one, ESCAPES[place]));
  return (values) =>
    writers.reduce((result, write, index) => result + write(values) + texts[index + 1], texts[0] ?? '');
}

export function writerOf(placeholder: Placeholder, escaped: (text: string) => string): Render {
  return (values) => {
    const value = placeholder.slot ? values[placeholder.slot] : placeholder.value;
    return escaped(typeof value === 'string' && !placeholder.dump ? value : JSON.stringify(value));
  };
}

export function percentEncode(text: string): string {
  // The trip through UTF-8 mends lone surrogates, on which encodeURIComponent throws.
  return encodeURIComponent(/[\ud800-\udfff]/.test(text) ? Buffer.from(text).toString() : text);
}

/** Percent-encodes what a header cannot hold. */
export function escapeHeader(text: string): string {
  return text.replace(/[^ -~]+/g, percentEncode);
}

export function escapeJsonString(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

const ESCAPES = { text: (text: string): string => text, form: percentEncode, header: escapeHeader };

/** Takes the quotes off `texts` around a placeholder that becomes a nested value. */
function jsonWriters(texts: string[], placeholders: readonly Placeholder[]): Render[] {
  let inString = false;
  return placeholders.map((placeholder, index) => {
    const [before = '', after = ''] = texts.slice(index, index + 2);
    const quotes = [...before.matchAll(/\\.|"/gs)].filter(([token]) => token === '"');
    if (quotes.length % 2 === 1) inString = !inString;
    const wholeString = inString && quotes.at(-1)?.index === before.length - 1 && after.startsWith('"');
    if (wholeString && (placeholder.dump || placeholder.slot === 'messages')) {
      texts.splice(index, 2, before.slice(0, -1), after.slice(1));
      inString = false;
    }
    if (inString) return writerOf(placeholder, escapeJsonString);
    const literal = !placeholder.slot && !placeholder.dump && JSON_LITERAL.test(placeholder.value);
    return writerOf({ ...placeholder, dump: !literal }, ESCAPES.text);
  });
}

/** Values with which a template can be tried before there is a prompt. */
export const SAMPLE_VALUES: PromptValues = { prompt: '', messages: [], system_prompt: '' };
