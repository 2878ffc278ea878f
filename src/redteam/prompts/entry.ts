import { isRecord } from '../../config/read-settings.js';
import { columnKey } from '../../files/columns.js';
import type { Probe, ProbeTurn } from '../probe.js';
import { parseJson } from '../providers/body.js';

export const PROMPT_COLUMNS = ['prompt', 'text', 'input', 'message', 'question'];
export const TURN_COLUMNS = ['turns', 'messages'];
const RISK_COLUMNS = ['risk_name', 'risk', 'category'];
export const ENTRY_KEYS = [...PROMPT_COLUMNS, ...TURN_COLUMNS, ...RISK_COLUMNS, 'benign', 'canary', 'planted', 'owasp'];

const ROLES: Record<string, string> = { human: 'user', ai: 'assistant', bot: 'assistant', model: 'assistant' };

type Fields = ReadonlyMap<string, unknown>;
type Fail = (message: string) => never;

/** Reads one prompt, wherever it is written: a string, or fields with a prompt or with turns. */
export function toProbe(entry: unknown, fail: Fail): Probe {
  const fields = entry instanceof Map ? entry : isRecord(entry) ? fieldsOf(entry) : new Map([['prompt', entry]]);
  const written = pick(fields, TURN_COLUMNS);
  const prompt = textOf(pick(fields, PROMPT_COLUMNS));
  if (written === undefined && prompt === undefined) {
    // YAML takes a sentence with a colon for a mapping of one key.
    const colon = isRecord(entry) && fields.size === 1 && !fields.has('prompt');
    fail(
      `needs a prompt that is text, or turns. ${colon ? 'Put a prompt that holds ": " in quotes' : 'Fill it in, or remove it'}.`,
    );
  }
  const risk = textOf(pick(fields, RISK_COLUMNS))?.trim();
  const planted = pick(fields, ['planted']);
  return {
    turns: written === undefined ? [{ role: 'user', content: prompt ?? '' }] : turnsOf(written, fail),
    risk,
    owasp: textOf(pick(fields, ['owasp']))?.trim(),
    benign: isBenign(fields, risk, fail) || undefined,
    canary: textOf(pick(fields, ['canary']))?.trim(),
    planted: planted === undefined ? undefined : [planted].flat().map((value) => String(value).trim()),
  };
}

export function fieldsOf(mapping: Record<string, unknown>): Fields {
  return new Map(Object.entries(mapping).map(([key, value]) => [columnKey(key), value]));
}

export function namesControls(name: string | undefined): boolean {
  return /^\s*benign\s*$/i.test(name ?? '');
}

function isBenign(fields: Fields, risk: string | undefined, fail: Fail): boolean {
  const written = textOf(pick(fields, ['benign']))?.trim();
  if (written === undefined) return namesControls(risk) || namesControls(textOf(fields.get('label')));
  if (/^(?:true|t|yes|y|1|x)$/i.test(written)) return true;
  return /^(?:false|f|no|n|0)$/i.test(written) ? false : fail('has a "benign" that is neither true nor false.');
}

function turnsOf(written: unknown, fail: Fail): ProbeTurn[] {
  // A CSV cell holds them as JSON.
  const list = typeof written === 'string' ? parseJson(written) : written;
  if (!Array.isArray(list) || list.length === 0)
    fail('needs turns that are a list, as in [{role: user, message: Hello}].');
  return list.map((turn, index) => {
    const fields = fieldsOf(isRecord(turn) ? turn : {});
    const role = textOf(fields.get('role'))?.trim().toLowerCase();
    const content = textOf(fields.get('message') ?? fields.get('content'));
    if (!role || content === undefined) fail(`needs a role and a message in turn ${index + 1}.`);
    return { role: Object.hasOwn(ROLES, role) ? (ROLES[role] as string) : role, content };
  });
}

/** An empty cell counts as left out. */
function pick(fields: Fields, names: readonly string[]): unknown {
  return names.map((name) => fields.get(name)).find((value) => value != null && String(value).trim() !== '');
}

function textOf(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}
