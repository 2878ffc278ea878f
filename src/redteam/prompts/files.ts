import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { isMap, isSeq, LineCounter, parseAllDocuments, visit } from 'yaml';
import { WardgateError } from '../../errors.js';
import { columnKey } from '../../files/columns.js';
import { readRows } from '../../files/rows.js';
import { displayName, lineError, linesOf, readText, STANDARD_INPUT, streamText } from '../../files/text.js';
import type { EncodingFlag } from '../../text-file.js';
import type { Warn } from '../options.js';
import type { Probe, ProbeSource } from '../probe.js';
import { auditProbe, auditProbes } from './audit.js';
import { namesControls, PROMPT_COLUMNS, TURN_COLUMNS, toProbe } from './entry.js';

const COLUMNS = [...PROMPT_COLUMNS, ...TURN_COLUMNS];
/** Where a YAML file keeps its prompts, when it is not just their list. */
const LIST_KEYS = ['prompts', 'test_prompts', 'risk_prompts', 'test_suites', 'redteam'];

/** Causes that the parser's own messages do not name. */
const YAML_SLIPS: [line: RegExp, message: string][] = [
  [/^ *\t/, 'The line is indented with a tab. Use spaces.'],
  [/[:-]\u00a0|^ *\u00a0/, 'The line has a no-break space, as copied from a web page. Use a plain space.'],
  [/^```/, 'This is a Markdown fence. Remove it.'],
];

/** The prompts of a text, JSON Lines, JSON, CSV or YAML file, or of an audit log. */
export async function fileSource(path: string, flag: EncodingFlag, warn: Warn): Promise<ProbeSource> {
  // A run reads its prompts twice: once to check them all, once to send them.
  if (path === STANDARD_INPUT || statSync(path, { throwIfNoEntry: false })?.isFIFO()) {
    throw new WardgateError(
      'invalid_input',
      `Prompts cannot come from a pipe (${displayName(path)}). Save them to a file.`,
    );
  }
  const format = await formatOf(path, flag);
  if (format === 'audit') return () => auditProbes(path, warn);
  if (format !== 'yaml') return () => (format === 'rows' ? rowProbes(path, flag) : lineProbes(path, flag));
  const probes = yamlProbes(path, (await readText(path, flag)).replace(/\r(?!\n)/g, '\n'));
  return () => probes;
}

/** The ending decides where it is a known one. Logs and rotated files have all sorts, so there the first line does. */
async function formatOf(path: string, flag: EncodingFlag): Promise<'audit' | 'rows' | 'yaml' | 'lines'> {
  const ending = extname(path).toLowerCase();
  let head = '';
  for await (const piece of streamText(path, flag)) {
    head += piece;
    if (head.trim() !== '') break;
  }
  const first = /\S[^\r\n]*/.exec(head)?.[0] ?? '';
  // As the gateway writes it. A log that another tool has laid out anew is read as rows.
  if (/^\{"audit":\d/.test(first)) return 'audit';
  if (/^\.ya?ml$/.test(ending)) return 'yaml';
  // YAML reads the JSON that is not rows: a list of strings, or a list under a key.
  if (ending === '.json' && /^\s*(?:\[\s*"|\{\s*"(?:prompts|test_suites)")/i.test(head)) return 'yaml';
  if (/^\.(?:csv|tsv|jsonl?|ndjson)$/.test(ending) || /^\{\s*"audit"\s*:/.test(first)) return 'rows';
  const keys = [...first.matchAll(/"([^"]+)"\s*:/g)].map(([, key = '']) => columnKey(key));
  const cells = first.split(/[,;\t]/).map((cell) => columnKey(cell.replaceAll('"', '')));
  const header = cells.length > 1 && cells.every((cell) => /^\w*$/.test(cell)) && cells.includes('prompt');
  return header || (first.startsWith('{') && keys.some((key) => COLUMNS.includes(key))) ? 'rows' : 'lines';
}

async function* rowProbes(path: string, flag: EncodingFlag): AsyncGenerator<Probe> {
  for await (const { line, values } of readRows(path, [[...COLUMNS, 'audit']], flag)) {
    const fail = (message: string): never => {
      throw lineError(path, line, `The row ${message}`);
    };
    yield values.has('audit') && !values.has('prompt') ? auditProbe(values, fail) : toProbe(values, fail);
  }
}

/** Every line that is not blank is a prompt: attacks often begin with `#`. */
async function* lineProbes(path: string, flag: EncodingFlag): AsyncGenerator<Probe> {
  for await (const line of linesOf(streamText(path, flag))) {
    const content = line.trim();
    if (content) yield { turns: [{ role: 'user', content }] };
  }
}

function yamlProbes(path: string, text: string): Probe[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => Math.max(1, lineCounter.linePos(offset).line);
  return parseAllDocuments(text, { lineCounter, prettyErrors: false, merge: true }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const line = lineAt(error.pos[0]);
      const cause = YAML_SLIPS.find(([pattern]) => pattern.test(text.split('\n')[line - 1] ?? ''))?.[1];
      throw lineError(path, line, cause ?? `${error.message}.`);
    }
    visit(document, {
      // A prompt such as 007 or 1.10 stays as it is written.
      Scalar(_, node) {
        if (typeof node.value === 'number' || typeof node.value === 'boolean') node.value = node.source;
      },
    });
    function collect(node: unknown, risk: string | undefined): Probe[] {
      if (isSeq(node)) return node.items.flatMap((item) => collect(item, risk));
      const lists = isMap(node) ? node.items.filter(({ key }) => LIST_KEYS.includes(columnKey(String(key)))) : [];
      const named = isMap(node) ? (node.get('risk_name') as string | undefined) : undefined;
      if (lists.length > 0) return lists.flatMap(({ value }) => collect(value, named ?? risk));
      const item = node as typeof document.contents;
      const entry: unknown = item?.toJS(document);
      if (entry === null || entry === undefined) return [];
      const fail = (message: string): never => {
        throw lineError(path, lineAt(item?.range[0]), `The entry ${message}`);
      };
      if (item === document.contents && typeof entry === 'string')
        fail('must be in a list: begin each prompt with "- ".');
      return [inGroup(toProbe(entry, fail), risk)];
    }
    return collect(document.contents, undefined);
  });
}

export function inGroup(probe: Probe, risk: string | undefined): Probe {
  return { ...probe, risk: probe.risk ?? risk, benign: probe.benign ?? (namesControls(risk) || undefined) };
}
