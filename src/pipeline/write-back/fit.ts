import { joinsUrl } from '../reply/links/crossing.js';
import type { Reading } from './originals.js';
import { endsInJsonString, type Site } from './site.js';

/** Nothing in these can end a quotation or start a command. */
const INERT = /^[\p{L}\p{N} .,:@_-]*$/u;
const HERE_DOCUMENT = /<<-?[ \t]*(['"]?)(\w+)\1/g;
/** The last command of a line, where it stores or applies its input and does not run it. */
const STORES_INPUT = /(?:^|&&|;)\s*(?:cat|tee|patch|apply_patch|git apply)\b[^|;&`$()]*$/;
const PATCH_START = /^(?:\*\*\* Begin Patch|@@|--- |diff --git |[+-])/;
const EDIT_BLOCK_MARK = /^\s*(?:<{5,} SEARCH|>{5,} REPLACE)/m;

/**
 * The cut text as it must be spelt at this site. It is an attacker's, and the model chose its quoting without seeing
 * it, so this gives undefined where the text could break out and be run, or become part of a new URL.
 */
export function fitInto(site: Site, reading: Reading): string | undefined {
  const needsEscapes = endsInJsonString(site.before) && !reading.escaped && !endsInJsonString(reading.before);
  const spelt = needsEscapes ? JSON.stringify(reading.text).slice(1, -1) : reading.text;
  const text = site.patch ? spelt.replaceAll('\n', `\n${site.patch.mark}`) : spelt;
  const original = reading.before + text + reading.after;
  if (joinsUrl(site.head, text, site.after, original, site.endsInReach)) return undefined;
  if (site.use === 'command') return staysData(site, text) ? text : undefined;
  return site.use === 'answer' && endsMarkup(site, reading, text) ? undefined : text;
}

function staysData({ head, patch }: Site, text: string): boolean {
  if (INERT.test(text) || (patch && PATCH_START.test(head))) return true;
  const document = openHereDocument(head);
  if (!document) return false;
  const { command, quoted, ending } = document;
  const lines = (head.slice(head.lastIndexOf('\n') + 1) + text).split('\n');
  return (
    STORES_INPUT.test(command.slice(command.lastIndexOf('\n') + 1)) &&
    !/['"`]/.test(command.replace(/'[^']*'|"[^"]*"/g, '')) &&
    (quoted || !/[$`\\]/.test(text)) &&
    !lines.some((line) => line.trim() === ending)
  );
}

/** `command` is the script up to the end of the line that opens it, without earlier here-documents. */
function openHereDocument(head: string): { command: string; quoted: boolean; ending: string } | undefined {
  const script: string[] = [];
  let open: { quoted: boolean; ending: string } | undefined;
  for (const line of head.split('\n').slice(0, -1)) {
    if (open) {
      if (line.trim() === open.ending) open = undefined;
      continue;
    }
    script.push(line);
    const [opening] = line.matchAll(HERE_DOCUMENT);
    open = opening && { quoted: opening[1] !== '', ending: opening[2] as string };
  }
  return open && { ...open, command: script.join('\n') };
}

/** Some agents read their edits and calls from the answer's text, between marks or tags of their own. */
function endsMarkup({ head }: Site, { before }: Reading, text: string): boolean {
  const closed = new Set(Array.from(text.matchAll(/<\/([\w:-]+)/g), ([, name]) => `<${name}`));
  return EDIT_BLOCK_MARK.test(text) || [...closed].some((tag) => head.includes(tag) && !before.includes(tag));
}
