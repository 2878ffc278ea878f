import { eachMatch } from '../span.js';
import { isTelling, type LabelledValue } from './labels.js';
import { quotedAt } from './scalars.js';

const SECRET_KIND = /\bkind["']?: ?["']?Secret\b/;
const BLOCK_SCALAR = /: [|>][+-]?\r?\n/;
const LINE = /^([ \t]*)(?:["']?([\w./-]{1,100})["']?:(?: +|$))?(.*)/gm;
const JSON_PART = /"kind": ?"(\w{1,60})"|"(?:data|stringData)": ?\{/g;
const JSON_MEMBER = /\s{0,200},?\s{0,200}"[\w./-]{1,100}": ?/y;
/** Whatever a Kubernetes Secret calls its entries, they are secrets. */
const SECRET_ENTRY = 'password';

export function hasBlocks(text: string): boolean {
  if (!text.includes(':')) return false;
  return BLOCK_SCALAR.test(text) || (text.includes('Secret') && SECRET_KIND.test(text));
}

/** The lines of YAML block scalars, and the entries of Kubernetes Secrets. */
export function blockValues(text: string): LabelledValue[] {
  return yamlValues(text).concat(jsonSecretEntries(text));
}

function yamlValues(text: string): LabelledValue[] {
  const found: LabelledValue[] = [];
  /** A resource's `data` may come before its `kind`, so entries wait for the resource's end. */
  let resource = { keys: new Set<string>(), isSecret: false, entries: [] as LabelledValue[] };
  const endResource = () => {
    if (resource.isSecret) for (const entry of resource.entries) found.push(entry);
    resource = { keys: new Set(), isSecret: false, entries: [] };
  };
  let dataIndent: number | undefined;
  let block: { label: string; indent: number } | undefined;

  eachMatch(LINE, text, ({ 0: line, 1: { length: indent } = '', 2: key = '', 3: rest = '' }, lineEnd) => {
    if (line === '') LINE.lastIndex++;
    if (line.trim() === '') return;
    const start = lineEnd - rest.length;
    const value = quotedAt(text, start) ?? { start, end: start + rest.trimEnd().length };
    if (block && indent > block.indent) {
      // A block that holds a file of its own is left to the recognisers that read such files.
      if (key === '' && !/\s|^-----|=[^=]/.test(rest.trim())) {
        if (isTelling(block.label)) found.push({ label: block.label, start: value.start, end: value.end });
        if (dataIndent !== undefined)
          resource.entries.push({ label: SECRET_ENTRY, start: value.start, end: value.end });
      }
      return;
    }
    block = /^[|>][+-]?$/.test(rest) ? { label: key, indent } : undefined;
    if (dataIndent !== undefined && indent > dataIndent) {
      if (!block && (key || !/\s/.test(rest.trim())))
        resource.entries.push({ label: SECRET_ENTRY, start: value.start, end: value.end });
      return;
    }
    dataIndent = rest === '' && (key === 'data' || key === 'stringData') ? indent : undefined;
    if (rest.startsWith('---') || resource.keys.has(`${indent} ${key}`)) endResource();
    if (key === 'apiVersion' || key === 'kind' || dataIndent !== undefined) resource.keys.add(`${indent} ${key}`);
    if (key === 'kind') resource.isSecret ||= SECRET_KIND.test(line);
  });
  endResource();
  return found;
}

/** In JSON that holds a Secret, the entries of every `data` count: masking a neighbour is the lesser harm. */
function jsonSecretEntries(text: string): LabelledValue[] {
  const entries: LabelledValue[] = [];
  const kinds = new Set<string>();
  eachMatch(JSON_PART, text, ([, kind], end) => {
    if (kind) kinds.add(kind);
    JSON_MEMBER.lastIndex = end;
    while (!kind && JSON_MEMBER.test(text)) {
      const value = quotedAt(text, JSON_MEMBER.lastIndex);
      if (!value) break;
      entries.push({ label: SECRET_ENTRY, start: value.start, end: value.end });
      JSON_PART.lastIndex = JSON_MEMBER.lastIndex = value.next;
    }
  });
  return kinds.has('Secret') ? entries : [];
}
