/** How a URL may begin, which decides where it ends. The last four stand round a `bare` one. */
export type Form = 'inline' | 'reference' | 'attribute' | 'css' | 'bare' | 'quoted' | 'autolink' | 'label' | 'string';

export interface Opening {
  form: Form;
  /** What has been read of the URL already, such as `https:`. */
  text: string;
  quote?: string;
  /** The markup is well formed, so nothing will take the text after it for more of the URL. */
  encloses: boolean;
  /** It is an attribute's value, which encloses only if the tag stays well formed. */
  inTag?: boolean;
}

/** How much text before an opening's last character is enough to recognise it. */
export const LOOK_BACK = 1024;
const MARKUP_REACH = 400;

const ENTITY_NAMES: Record<string, string> = { ':': 'colon', '/': 'sol', '.': 'period', '(': 'lpar' };

/** A pattern for `text` under the escapes of HTML, CSS and Markdown, and with the line breaks that a browser drops. */
function spelt(text: string): string {
  const patternOf = (char: string): string => {
    const codes = [...new Set([char, char.toUpperCase()])].map((one) => one.charCodeAt(0));
    const [decimal, hex] = [codes.join('|'), codes.map((code) => code.toString(16)).join('|')];
    const named = ENTITY_NAMES[char] ? `|&${ENTITY_NAMES[char]};` : '';
    return String.raw`(?:\\?[${char}]|&#0{0,8}(?:${decimal});?|&#x0{0,8}(?:${hex});?|\\u?0{0,4}(?:${hex}) ?${named})`;
  };
  return [...text].map(patternOf).join('[\\t\\n\\r]{0,4}');
}

const SCHEME = `${['http:', 'https:', 'mailto:'].map(spelt).join('|')}|(?<![a-z])(?:${['ws:', 'wss:', 'ftp:'].map(spelt).join('|')})`;
const NO_SCHEME = String.raw`(?<![a-z\d:/\\])(?:\\?/){2}|(?<![a-z\d.@/-])www\.`;
const FORMS = [
  String.raw`(?<inline>\]\()`,
  String.raw`(?<reference>\]:)`,
  // So much white space may be there to hide the attribute's name.
  String.raw`(?<attribute>(?:(?:src|href|srcset|poster|background|formaction|\bping)\s{0,64}|\s{64})=)`,
  String.raw`(?<inTagOnly>\b(?:data|action|content|cite)\s{0,64}=)`,
  `(?<css>${spelt('url(')}|image-set\\(|@import)`,
  `(?<bare>${SCHEME}|${NO_SCHEME})`,
];
/** Matches an opening's last character and looks back from there, so that no split of a stream hides one. */
const OPENING = new RegExp(`(?:[(:=/;]|w\\.(?<=www\\.)|@import)(?<=${FORMS.join('|')})`, 'gi');
const LONGEST_TRIGGER = '@import'.length;

const OPEN_TAG = /^<[a-z][a-z\d-]*(?:\s+[a-z_:][\w.:-]*(?:=(?:"[^"]*"|'[^']*'|[^\s"'=<>`]+))?)*\s+[\w:-]+\s*=\s*$/i;
const JSON_MEMBER = /[{,]\s*\\?"[\w -]+\\?":\s*(?:\[(?:\\?"[^"]*",\s*)*)?$/;
const QUOTE = /\\?["']$/;

/** The openings that end after `from`. `isCode`: the text is for a tool, so its quotes are taken at their word. */
export function* openingsIn(text: string, from: number, isCode: boolean): Generator<[end: number, Opening[]]> {
  for (let end = Math.max(0, from - LONGEST_TRIGGER + 1); ; ) {
    OPENING.lastIndex = end;
    const groups = OPENING.exec(text)?.groups;
    if (!groups) return;
    end = OPENING.lastIndex;
    if (end <= from) continue;
    const start = end - (groups.bare?.length ?? 0);
    yield [end, openingsOf(groups, text.slice(Math.max(0, start - MARKUP_REACH), start), isCode)];
  }
}

function openingsOf(groups: Record<string, string | undefined>, before: string, isCode: boolean): Opening[] {
  if (groups.inline) return [{ form: 'inline', text: '', encloses: endsLabel(before.slice(0, -1)) }];
  if (groups.reference) return [{ form: 'reference', text: '', encloses: false }];
  if (groups.css) return [{ form: 'css', text: '', encloses: isCode }];
  const text = groups.bare;
  if (text === undefined) {
    const encloses = isInTag(before);
    return groups.attribute || encloses ? [{ form: 'attribute', text: '', encloses, inTag: encloses }] : [];
  }
  const bare: Opening = { form: 'bare', text, encloses: false };
  const quote = QUOTE.exec(before.slice(-2))?.[0];
  if (quote) {
    const lead = before.slice(0, -quote.length);
    const inTag = isInTag(lead);
    return [{ form: 'quoted', text, quote, encloses: inTag || isCode || JSON_MEMBER.test(lead), inTag }, bare];
  }
  const form = /(?<!\\)<$/.test(before.slice(-2)) ? 'autolink' : before.endsWith('[') ? 'label' : undefined;
  return form ? [{ form, text, encloses: true }, bare] : [bare];
}

function isInTag(before: string): boolean {
  const start = before.lastIndexOf('<');
  return start >= 0 && before[start - 1] !== '\\' && OPEN_TAG.test(before.slice(start));
}

/** Whether the bracket that ends the text was opened on its line. */
function endsLabel(text: string): boolean {
  let depth = 0;
  for (let at = text.length - 1; at >= 0 && text[at] !== '\n'; at--) {
    if (text[at - 1] === '\\') continue;
    if (text[at] === ']') depth++;
    else if (depth === 0) return false;
    else if (text[at] === '[' && --depth === 0) return true;
  }
  return false;
}
