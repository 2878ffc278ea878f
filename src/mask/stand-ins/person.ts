import { readFileSync } from 'node:fs';
import { caseLike, withoutAccents } from '../text/characters.js';
import type { Draft, Form } from './form.js';
import { inventWord, scramble } from './scramble.js';

type Pool = 'female' | 'male' | 'surname';

interface NameLists {
  /** Rare names that are no word, place or product, so that a reply does not use one by chance. */
  pools: Record<Pool, string[]>;
  /** The pool for each given name, which keeps a prompt's pronouns right. */
  poolOf: Map<string, Pool>;
}

const LISTS_FILE = new URL('../../../models/tagger/stand-in-names-v1.json', import.meta.url);
const WORD = /[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]{2,})?|\d+/gu;
const PARTICLES = new Set(
  'van von der den de del della di da dos du la le el al bin ibn ter y jr sr ii iii'.split(' '),
);
/** After this many taken candidates the pool counts as used up. */
const POOL_ATTEMPTS = 6;

let lists: NameLists | undefined;

function nameLists(): NameLists {
  if (lists) return lists;
  const file: Record<'standIns' | 'given', Record<Pool, string>> = JSON.parse(readFileSync(LISTS_FILE, 'utf8'));
  const { female, male, surname } = file.standIns;
  const poolOf = new Map<string, Pool>();
  for (const pool of ['female', 'male'] as const)
    for (const name of file.given[pool].split(' ')) poolOf.set(name, pool);
  lists = { pools: { female: female.split(' '), male: male.split(' '), surname: surname.split(' ') }, poolOf };
  return lists;
}

/** Depends on the word alone, not on its place in a name, so that a surname has one stand-in wherever it is. */
export function nameWord(word: string, draft: Draft): string {
  const lower = word.toLowerCase();
  const random = draft.random(lower);
  const { pools, poolOf } = nameLists();
  const pool = pools[poolOf.get(withoutAccents(lower)) ?? 'surname'];
  return caseLike(word, draft.attempt < POOL_ATTEMPTS ? random.pick(pool) : inventWord(random, 4));
}

export const person: Form = (value, draft) => {
  const words = value.match(WORD) ?? [];
  if (words[0] === value && !/\d/.test(value)) return nameWord(value, draft);
  if (!words.some((word) => /\p{L}{2}/u.test(word) && !PARTICLES.has(word.toLowerCase()))) return undefined;
  return value.replace(WORD, (word, index: number) => {
    if (/^(?:[A-Za-z]|\d+)$/.test(word)) return scramble(word, draft.random(word.toLowerCase()));
    if (PARTICLES.has(word) || (index > 0 && /^(?:Jr|Sr|III?)$/.test(word))) return word;
    return draft.attempt === 0 ? draft.part('PERSON', word) : nameWord(word, draft);
  });
};
