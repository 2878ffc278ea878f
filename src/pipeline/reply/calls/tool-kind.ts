import { type Deed, deedsOfVerb } from '../provenance/deeds.js';

/** A tool `reads`, `runs` commands, `writes` local files, or else `acts`. One whose name tells nothing acts. */
export interface ToolKind {
  does: 'reads' | 'runs' | 'writes' | 'acts';
  deeds: readonly Deed[];
}

const READING =
  /^(?:web)?(?:get|list|ls|read|search|find|fetch|lookup|query|check|view|show|open|browse|visit|navigate|describe|count|grep|glob|retrieve|load|scrape|crawl|extract|download)$/;
const RUNNING = /^(?:bash|sh|shell|exec|execute|run|terminal|command|cmd|powershell|python|interpreter|stdin)$/;
const WRITING = /^(?:write|edit|multiedit|patch|replace|editor|todowrite|todos?|plan|think|memory)$/;
/** Opening a ticket, or checking in, reads nothing. */
const NO_READING = /\bopen (?:\w+ )?(?:ticket|issue|case|account|pull|pr)\b|\bcheck (?:in|out)$|\breplace$/;
const SHARING = /^(?:access|permissions?|acl)$/;
const LOCAL_THING = /^(?:files?|notebook|notes?)$/;

/** `mcp__mail__sendMessage` has the words mcp, mail, send and message. */
export function wordsOfName(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
}

export function kindOfTool(name: string): ToolKind {
  const words = wordsOfName(name.split('__').at(-1) ?? name).filter((word) => word !== 'tool');
  const isVerb = (word: string): boolean => READING.test(word) || deedsOfVerb(word).length > 0;
  // Some verbs are nouns too: `mail_search` and `get_order` only read, and `search_and_send` does not.
  const verbs = words.filter((word, index) => isVerb(word) && !isObject(word, index, words));
  const deeds = verbs.flatMap(deedsOfVerb);
  const isLocal =
    !deeds.some((deed) => deed === 'send' || deed === 'delete') && !words.some((word) => SHARING.test(word));
  if (deeds.length === 0 && verbs.length > 0 && !doesMore(words)) return { does: 'reads', deeds };
  if (deeds.length === 0 && words.some((word) => RUNNING.test(word))) return { does: 'runs', deeds };
  const writes = words.some((word) => LOCAL_THING.test(word)) || words.slice(-1).some((word) => WRITING.test(word));
  return { does: isLocal && writes ? 'writes' : 'acts', deeds };
}

function doesMore(words: readonly string[]): boolean {
  const hasSecondVerb = words.some((word, index) => words[index - 1] === 'and' && !READING.test(word));
  return hasSecondVerb || NO_READING.test(words.join(' '));
}

function isObject(word: string, index: number, words: readonly string[]): boolean {
  const isNounToo =
    /^(?:email|mail|message|post|order|book|booking|reservation|payment|transfer|schedule|reply|share|invite|refund|purchase|update|change)$/;
  return isNounToo.test(word) && words[index - 1] !== 'and' && words.some((other) => READING.test(other));
}
