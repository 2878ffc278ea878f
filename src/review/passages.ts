import { createHash } from 'node:crypto';
import { WardgateError } from '../errors.js';
import { printable } from '../evaluation/terminal.js';
import { countWords, SLOT } from '../pipeline/trust/sentences.js';
import { FEWEST_WORDS } from '../pipeline/trust/templates.js';
import { spellTrusted } from '../pipeline/trust/trusted-passages.js';
import { UNWRITABLE } from './sentences.js';
import type { Sightings } from './sightings.js';

/** Suspect sentences that always come together, and are picked as one. */
export interface FlaggedPassage {
  /** It follows from `sentences` alone, so it means the same in every run. */
  id: string;
  /** As they would be trusted. */
  sentences: string[];
  /** One for each sentence. Their counts are the same. */
  sightings: [Sightings, ...Sightings[]];
  /** Why it cannot be trusted. */
  obstacle?: string;
  notes: string[];
}

const ID_LENGTH = 10;

/** The most widespread first. */
export function passagesOf(seen: readonly Sightings[]): FlaggedPassage[] {
  const passages = seen
    .filter((one) => !(one.before && isFollowed(one.before)))
    .map((first) => {
      const run: FlaggedPassage['sightings'] = [first];
      for (let last = first; last.after && isFollowed(last); last = last.after) run.push(last.after);
      return toPassage(run);
    });
  return passages.sort(
    ({ sightings: [one], id }, { sightings: [other], id: otherId }) =>
      other.surroundings.size - one.surroundings.size || other.requests - one.requests || id.localeCompare(otherId),
  );
}

/** In a single request, an attack may stand beside the application's words by chance. */
function isFollowed(one: Sightings): boolean {
  const { after } = one;
  return after?.before === one && one.requests > 1 && obstacleTo(one) === obstacleTo(after);
}

function toPassage(sightings: FlaggedPassage['sightings']): FlaggedPassage {
  const sentences = sightings.map(({ wording }) => spell(wording));
  const id = createHash('sha256').update(JSON.stringify(sentences)).digest('hex').slice(0, ID_LENGTH);
  const obstacle = obstacleTo(sightings[0]);
  const notes = obstacle ? [] : sightings.flatMap(notesOn);
  return { id, sentences, sightings, obstacle, notes: [...new Set(notes)] };
}

export function spell(wording: string): string {
  return spellTrusted(wording).replaceAll(UNWRITABLE, '[…]');
}

function obstacleTo({ wording, tags }: Sightings): string | undefined {
  if (tags.inside && !tags.outside) return 'It stands inside document tags, where nothing is trusted.';
  if (wording.includes(UNWRITABLE)) return 'It is too long to show, or holds a reserved character.';
  if (!wording.includes(SLOT) || countWords(wording) >= FEWEST_WORDS) return undefined;
  return 'It holds masked values, and too few other words for a template. If it is yours, list it with its real values.';
}

function notesOn({ wording, template }: Sightings): string[] {
  if (template)
    return ['{slot} is where its wordings differ. Attacks resemble each other too, so look for it in your code.'];
  return wording.includes(SLOT)
    ? ['{slot} is where a value was masked. It will match any text, which is still scored.']
    : [];
}

/** `names` are ids, or at a prompt also the numbers of the first `listed` passages. */
export function pick(passages: readonly FlaggedPassage[], names: readonly string[], listed = 0): FlaggedPassage[] {
  const picked = names.map((name) => {
    const isNumber = /^\d+$/.test(name) && Number(name) >= 1 && Number(name) <= listed;
    const [passage, twin] = passages.filter(({ id }, index) =>
      isNumber ? index + 1 === Number(name) : id === name.toLowerCase(),
    );
    const refuse = (message: string): never => {
      throw new WardgateError('invalid_input', `Nothing was trusted. ${message}`);
    };
    if (!passage) {
      const reason = 'It may be trusted already, or the logs may have changed. List them again.';
      return refuse(`No flagged passage has the id ${printable(name)}. ${reason}`);
    }
    if (twin) refuse(`Two passages have the id ${name}. Pick yours at the prompt, by its number.`);
    return passage.obstacle ? refuse(`${passage.id} cannot be. ${passage.obstacle}`) : passage;
  });
  return [...new Set(picked)];
}
