import { termOf } from './restore/terms.js';
import { decode } from './text/escapes.js';
import type { Mapping } from './types.js';

const WORDS = /[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]{2,})?/gu;
/** A shorter word is an initial, which many people share. */
const SHORTEST_PART = 3;

/** The mappings of earlier replies, which the values of this request must neither take nor contradict. */
export class Reservations {
  readonly #standIns = new Map<string, string>();
  /** From a stand-in's match key to its value's. */
  readonly #owners = new Map<string, string>();

  get empty(): boolean {
    return this.#standIns.size === 0;
  }

  /** The earlier reservation wins. */
  add(mapping: Mapping, ownerOf: (standInKey: string) => string | undefined): void {
    if (this.#standIns.has(mapping.original)) return;
    const pairs = pairsOf(mapping);
    if (pairs.some(({ key, owner }) => (ownerOf(key) ?? this.#owners.get(key) ?? owner) !== owner)) return;
    for (const { pair, key, owner } of pairs) {
      if (!this.#standIns.has(pair.original)) this.#standIns.set(pair.original, pair.standIn);
      this.#owners.set(key, owner);
    }
  }

  standInFor(original: string): string | undefined {
    return this.#standIns.get(original);
  }

  /** For a value whose stand-in has gone to another spelling of it. */
  giveUp(original: string): void {
    this.#standIns.delete(original);
  }

  /** Whether the stand-in is kept for another value. Both are given by their match keys. */
  withholds(standInKey: string, originalKey: string): boolean {
    return (this.#owners.get(standInKey) ?? originalKey) !== originalKey;
  }
}

/** A name is reserved with its words, since the model may use any of them alone. `key` and `owner` are match keys. */
export function pairsOf(mapping: Mapping): { pair: Mapping; key: string; owner: string }[] {
  return [mapping, ...partsOf(mapping)].map((pair) => ({
    pair,
    key: termOf(pair, 'standIn').key,
    owner: termOf(pair, 'original').key,
  }));
}

function partsOf({ type, original, standIn }: Mapping): Mapping[] {
  if (type === 'PERSON' || type === 'STREET_ADDRESS') return wordPairs(type, decode(original), decode(standIn));
  if (type !== 'EMAIL') return [];
  const [local = '', host] = decode(original).split('@');
  const [localStandIn = '', hostStandIn] = decode(standIn).split('@');
  const domain = host && hostStandIn && host !== hostStandIn ? { original: host, standIn: hostStandIn } : undefined;
  return [...wordPairs('PERSON', local, localStandIn), ...(domain ? [{ type: 'DOMAIN', ...domain }] : [])];
}

function wordPairs(type: string, original: string, standIn: string): Mapping[] {
  const words = original.match(WORDS) ?? [];
  const standIns = standIn.match(WORDS) ?? [];
  if (words.length !== standIns.length) return [];
  return words
    .map((word, index) => ({ type, original: word, standIn: standIns[index] as string }))
    .filter((pair) => pair.original !== pair.standIn && pair.original.length >= SHORTEST_PART);
}
