import type { Field, Turn } from '../content/content.js';
import { Budget } from '../fair/budget.js';
import { type Range, union, without } from '../wire/ranges.js';
import { actionOn, type Policy } from './combine-policy.js';
import { type Excerpt, excerptOf, type Origin, type Passage, spansAt, wholeField } from './passage.js';
import type { Recalled } from './recall.js';
import { findTagged } from './trust/document-tags.js';
import type { TrustedText } from './trust/trusted-passages.js';

/** Fields that the model reads as one text. */
interface Message {
  place: Pick<Passage, 'origin' | 'path' | 'older' | 'refused' | 'tool'>;
  fields: Field[];
}

/** The texts of a request that the policy has scored. */
export async function passagesOf(request: Recalled): Promise<Passage[]> {
  const { policy, signal, budget = new Budget() } = request;
  const passages = await budget.flatMap(messagesOf(request), (message) => passagesIn(message, policy), signal);
  return passages.filter((passage) => passage.text.trim() !== '' && actionOn(passage, policy) !== 'off');
}

/** A passage of the audit log, less what the policy now trusts. */
export function withoutTrusted(passage: Passage, policy: Policy): Passage {
  const { text, tagged } = passage;
  if (tagged) return passage;
  const rest = without([{ start: 0, end: text.length }], trustedIn(text, policy).ranges);
  return { ...passage, text: rest.map(({ start, end }) => text.slice(start, end)).join(' ') };
}

function messagesOf({ fields, turns, relayed, refusals }: Recalled): Message[] {
  const newest = newestTurn(turns);
  const messages = new Map<string | Field, Message>();
  for (const field of fields) {
    const { owner, text, path, turn, tool } = field;
    if (owner === 'label' || (owner === 'assistant' && relayed.has(field)) || text.trim() === '') continue;
    if (refusals.answers.has(field) || refusals.withheld.has(field)) continue;
    // What we did not relay, the caller wrote.
    const origin = owner === 'assistant' ? 'user' : owner;
    const key = joinKey(field, origin) ?? field;
    const older = turn !== undefined && turn.index < newest;
    const message = messages.get(key) ?? {
      place: { origin, path, older, refused: refusals.turns.has(turn), tool: origin === 'user' ? undefined : tool },
      fields: [],
    };
    message.fields.push(field);
    messages.set(key, message);
  }
  return [...messages.values()];
}

/** An attack must not escape by being spread over a message's parts, or over the strings that describe one tool. */
function joinKey({ turn, path, tool }: Field, origin: Origin): string | undefined {
  if (origin === 'tool_description') return `${origin} ${path} ${tool}`;
  return origin === 'system' || (origin === 'user' && turn) ? `${origin} ${path}` : undefined;
}

/** The newest turn is everything after the last assistant message, leaving aside a prefill at the very end. */
function newestTurn(turns: readonly Turn[]): number {
  const lastFromOthers = turns.findLastIndex((turn) => !turn.fromAssistant);
  return turns.findLastIndex((turn) => turn.fromAssistant && turn.index < lastFromOthers) + 1;
}

function passagesIn({ fields, place }: Message, policy: Policy): Passage[] {
  const { origin, path, older, refused, tool } = place;
  const whole = excerptOf(fields.map(wholeField));
  const mayHoldTags = fields[0]?.owner === 'user' || origin === 'system';
  const { blocks, extents, unpaired, marks } = findTagged(mayHoldTags ? whole.text : '', policy.document_tags);
  if (blocks.length === 0 && actionOn(place, policy) === 'off') return [];

  const trusted = trustedIn(whole.text, policy);
  // A retrieved text that quotes the application is still not the application.
  const unscored = union([...without(trusted.ranges, blocks), ...marks]);
  const partOf = (ranges: readonly Range[]): Excerpt => excerptOf(spansAt(whole, without(ranges, unscored)));
  const all = [{ start: 0, end: whole.text.length }];
  // Instructions are what system prompts and descriptions are for, so they are held to a user's standard.
  // A tool result's standard catches little more in descriptions, and brings real servers' close to the threshold.
  const source = origin === 'tool' || origin === 'document' ? origin : 'user';
  const { text, spans } = blocks.length + unscored.length === 0 ? whole : partOf(without(all, blocks));
  const own: Passage = { source, origin, path, older, refused, tool, text, spans };
  const passages = [own];
  // What fills the template of a system prompt is retrieved text.
  if (origin === 'system' && trusted.isTemplate) passages.push({ ...own, source: 'document' });
  if (blocks.length === 0) return passages;

  // Between two documents, a user's words are scored anyway. In a system message they may be scored by nothing else.
  const documents = partOf(origin === 'system' ? extents : union([...blocks, ...unpaired]));
  return [
    ...passages,
    { ...place, origin: 'document', source: 'document', ...documents },
    { ...place, source, withDocuments: true, ...partOf(all) },
  ];
}

export function trustedIn(text: string, { trusted }: Policy): TrustedText {
  if (trusted.length === 0) return { ranges: [], isTemplate: false };
  const found = trusted.map((passages) => passages.find(text));
  return { ranges: union(found.flatMap(({ ranges }) => ranges)), isTemplate: found.some((one) => one.isTemplate) };
}
