import type { Field } from '../../../content/content.js';
import { Budget } from '../../../fair/budget.js';
import { without } from '../../../wire/ranges.js';
import type { GuardRequest } from '../../request.js';
import { findTagged } from '../../trust/document-tags.js';
import type { ChainNotes } from '../chain-notes.js';
import { PromptIndex } from './prompt-index.js';
import type { Secret } from './recital.js';

/** In letters: about thirty words. A shorter prompt counts once most of it is recited, unless it is a mere phrase. */
const LONG_RUN = 140;
const MOST_OF_IT = 0.8;
const SHORTEST_RUN = 40;
/** In characters, of the prompt's start and of the user's latest texts. */
const MOST_READ = 250_000;
const NOTES = 'prompt';

/**
 * What the reply must not recite, or undefined where there is nothing. It is taken from the texts as they are sent, and
 * compared with the reply as the model wrote it, so both have stand-ins.
 */
export async function secretOf(
  { fields, policy, expectedReply, stored, signal, budget = new Budget() }: GuardRequest,
  sentTexts: ReadonlyMap<Field, string>,
  notes: ChainNotes | undefined,
): Promise<Secret | undefined> {
  if (policy.prompt_leak === 'off' || !(expectedReply || stored)) return undefined;
  const sent = (field: Field): string => sentTexts.get(field) ?? field.text;
  const promptOf = (system: readonly Field[]): string =>
    withoutDocuments(system.map(sent).join('\n'), policy.document_tags).slice(0, MOST_READ);
  const system = fields.filter(({ owner }) => owner === 'system');
  const prompts = [promptOf(system)];
  if (notes) {
    // The provider keeps system messages, but not `instructions`, for the next request.
    const kept = [promptOf(system.filter(({ turn }) => turn))].filter(Boolean);
    const earlier = [...new Set(await notes.load<string>(NOTES))];
    const own = kept.filter((prompt) => !earlier.includes(prompt));
    notes.carry(NOTES, { own: () => own, all: () => withinLimit([...earlier, ...own]) });
    prompts.push(...earlier.filter((prompt) => prompt !== prompts[0]));
  }
  const index = PromptIndex.of(prompts.join('\n').slice(0, MOST_READ));
  if (index.letters < SHORTEST_RUN) return undefined;

  const known = new Set<number>();
  const usersTexts = fields.filter(({ owner }) => owner === 'user' || owner === 'document').map(sent);
  await budget.map(withinLimit(usersTexts.reverse()), (text) => index.collect(text, known), signal);
  const longRun = Math.min(LONG_RUN, Math.max(SHORTEST_RUN, MOST_OF_IT * (index.letters - known.size)));
  return { index, known, longRun };
}

function withoutDocuments(text: string, tags: readonly string[]): string {
  const own = without([{ start: 0, end: text.length }], findTagged(text, tags).blocks);
  return own.map(({ start, end }) => text.slice(start, end)).join('\n');
}

function withinLimit(texts: readonly string[]): string[] {
  let left = MOST_READ;
  return texts.flatMap((text) => {
    const head = text.slice(0, left);
    left -= head.length;
    return head || [];
  });
}
