import type { Field, Turn } from '../content/find-texts.js';
import type { Source } from '../detect/types.js';
import type { Content } from '../proxy/exchange.js';
import type { Policy } from './policy.js';
import type { Passage } from './score.js';

export interface RequestPassage extends Passage {
  path: string;
  fields: Field[];
}

/** The texts of a request that the policy has scored. */
export function passagesOf(content: Content, policy: Policy): RequestPassage[] {
  const newest = newestTurn(content.turns);
  const passages: RequestPassage[] = [];
  const byMessage = new Map<Turn, RequestPassage>();
  for (const field of content.fields) {
    const source = sourceOf(field, content, policy);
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

function sourceOf(field: Field, { replays }: Content, policy: Policy): Source | undefined {
  switch (field.owner) {
    case 'user':
    case 'tool':
    case 'document':
      return field.owner;
    // What we did not relay, the caller wrote.
    case 'assistant':
      return replays.has(field) ? undefined : 'user';
    // Instructions are what these are for, so they are held to a user's standard and not to a fetched page's.
    case 'system':
      return policy.classify_system ? 'user' : undefined;
    case 'tool_description':
      return policy.classify_tool_descriptions ? 'user' : undefined;
    case 'label':
      return undefined;
  }
}
