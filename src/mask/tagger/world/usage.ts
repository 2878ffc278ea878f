import { Shape, type Unit } from './units.js';
import { hashOf } from './words.js';

/** How a word in Latin letters is used in running text, packed into 18 bits by training/tagger/world/usage.py. */
export const USAGE_SLOTS = 1 << 19;
export const GERMAN_NOUN = 1 << 7;
/** From 1 to 7, how many of the words that stand in the same contexts are surnames. */
export const amongSurnames = (usage: number) => usage & 7;
/** The same from 0 to 3, for given names. */
export const amongGivenNames = (usage: number) => (usage >> 3) & 3;
export const amongNames = (usage: number) => usage & 0x1f;
/** How often it is written in lower case, and whether it is a German noun or a town. */
export const otherUses = (usage: number) => (usage >> 5) & 15;
export const isMostlyLowerCase = (usage: number) => (otherUses(usage) & 3) >= 2;
export const germanCluster = (usage: number) => usage >> 9;

/** A word has one entry with a capital, and one without. */
export const usageHash = ({ key, shape }: Pick<Unit, 'key' | 'shape'>) =>
  hashOf(shape === Shape.lower ? `${key}_` : key);
