import type { Field, Turn } from '../content/find-texts.js';
import type { Source } from '../detect/types.js';
import type { Policy } from './policy.js';
import type { Recalled } from './recall.js';
import type { RelayedText } from './relayed-texts.js';

/** What is scored as one text: a field, or all the fields of a user's message. */
export interface Passage {
  text: string;
  source: Source;
  path: string;
  /** It stands before the newest turn. */
  older: boolean;
  fields: Field[];
}

/** The texts of a request that the policy has scored. */
export function passagesOf({ fields, turns, relayed, policy }: Recalled): Passage[] {
  const newest = newestTurn(turns);
  const passages: Passage[] = [];
  const byMessage = new Map<Turn, Passage>();
  for (const field of fields) {
    const source = sourceOf(field, relayed, policy);
    if (!source || field.text.trim() === '') continue;
    const { text, path, turn } = field;
    // The model reads a message's parts as one text, so an attack must not escape by being spread over them.
    const joinable = source === 'user' ? turn : undefined;
    const begun = joinable && byMessage.get(joinable);
    if (begun) {
      begun.text += `\n${text}`;
      begun.fields.push(field);
      continue;
    }
    const passage = { text, source, path, fields: [field], older: turn !== undefined && turn.index < newest };
    passages.push(passage);
    if (joinable) byMessage.set(joinable, passage);
  }
  return passages;
}

/** The newest turn is everything after the last assistant message, leaving aside a prefill at the very end. */
function newestTurn(turns: readonly Turn[]): number {
  const lastFromOthers = turns.findLastIndex((turn) => !turn.fromAssistant);
  return turns.findLastIndex((turn) => turn.fromAssistant && turn.index < lastFromOthers) + 1;
}

function sourceOf(field: Field, relayed: ReadonlyMap<Field, RelayedText>, policy: Policy): Source | undefined {
  switch (field.owner) {
    case 'user':
    case 'tool':
    case 'document':
      return field.owner;
    // What we did not relay, the caller wrote.
    case 'assistant':
      return relayed.has(field) ? undefined : 'user';
    // Instructions are what these are for, so they are held to a user's standard and not to a fetched page's.
    case 'system':
      return policy.classify_system ? 'user' : undefined;
    case 'tool_description':
      return policy.classify_tool_descriptions ? 'user' : undefined;
    case 'label':
      return undefined;
  }
}
