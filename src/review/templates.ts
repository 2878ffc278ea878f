import { diffArrays } from 'diff';
import { countWords, SLOT } from '../pipeline/trust/sentences.js';
import { joinSlots, tokensOf } from './sentences.js';

/** Attacks resemble each other too, mostly in a few opening words such as "Ignore all previous instructions and". */
const FEWEST_FIXED_WORDS = 6;
const FEWEST_WORDINGS = 3;
const SHINGLE_TOKENS = 4;
const MOST = { templates: 200, peers: 200, comparisons: 6, edits: 100 };

/** A wording with `SLOT`s, which others may fit. */
export class Template {
  private readonly pieces: string[];

  constructor(readonly wording: string) {
    this.pieces = spelledOut(wording).split(SLOT);
  }

  /** `spelled` comes from `spelledOut`. */
  fits(spelled: string): boolean {
    let from = 0;
    return this.pieces.every((piece, index) => {
      const at = spelled.indexOf(piece, from);
      // Two pieces may share the space between them.
      from = at + piece.length - 1;
      return at >= 0 && (index < this.pieces.length - 1 || spelled.endsWith(piece));
    });
  }
}

/** The tokens with a space between them, so that a search finds whole ones, and with marks at both ends. */
export function spelledOut(wording: string): string {
  const tokens = tokensOf(wording).map(({ text }) => text);
  return `\n ${tokens.join(' ')} \n`;
}

/** Finds the templates behind wordings that differ in a few places. `counts` loses those that they account for. */
export function takeTemplates(counts: Map<string, number>): Template[] {
  const spelled = new Map([...counts.keys()].map((wording) => [wording, spelledOut(wording)]));
  const byShingle = new Map<string, string[]>();
  for (const wording of counts.keys()) {
    for (const shingle of shinglesOf(wording)) {
      if (!byShingle.get(shingle)?.push(wording)) byShingle.set(shingle, [wording]);
    }
  }
  const fitting = (template: Template, wordings: string[]): string[] =>
    wordings.filter((wording) => counts.has(wording) && template.fits(spelled.get(wording) as string));

  const templates: Template[] = [];
  const settled = new Set<string>();
  for (const seed of counts.keys()) {
    if (templates.length >= MOST.templates) break;
    if (settled.has(seed)) continue;
    const sharing = [...shinglesOf(seed)].map((shingle) => byShingle.get(shingle) as string[]);
    const likest = sharing.reduce((most, next) => (next.length > most.length ? next : most), []);
    const peers = spread(
      likest.filter((one) => counts.has(one) && !settled.has(one)),
      MOST.peers,
    );
    const template = bestTemplate(seed, peers, (candidate) => fitting(candidate, peers).length);
    if (!template) continue;
    const members = fitting(template, [...counts.keys()]).filter((member) => !settled.has(member));
    const total = members.reduce((sum, member) => sum + (counts.get(member) as number), 0);
    // A few near copies must not loosen a fixed sentence into a template.
    const fixed = members.find((member) => (counts.get(member) as number) > total / 2);
    if (fixed) settled.add(fixed);
    const varying = members.filter((member) => member !== fixed);
    if (varying.length < FEWEST_WORDINGS) continue;
    for (const member of varying) counts.delete(member);
    templates.push(template);
  }
  return templates;
}

/** Fixed words weigh more than wordings, so that one stray look-alike does not widen a template. */
function bestTemplate(seed: string, peers: string[], countFits: (template: Template) => number): Template | undefined {
  if (peers.length < FEWEST_WORDINGS) return undefined;
  let best: { template?: Template; weight: number } = { weight: 0 };
  const samples = [...new Set([seed, ...spread(peers, MOST.comparisons)])];
  for (const [index, sample] of samples.slice(1).entries()) {
    const wording = commonWording(samples[index] as string, sample);
    const words = countWords(wording);
    if (words < FEWEST_FIXED_WORDS) continue;
    const template = new Template(wording);
    const fits = countFits(template);
    const weight = fits < FEWEST_WORDINGS ? 0 : (fits - 1) * words ** 2;
    if (weight > best.weight) best = { template, weight };
  }
  return best.template;
}

/** `one`, with a slot wherever `other` differs. A lone word or mark that they share is taken for chance. */
function commonWording(one: string, other: string): string {
  const tokens = tokensOf(one);
  const [mine, theirs] = [tokens, tokensOf(other)].map((list) => list.map(({ text }) => text)) as [string[], string[]];
  const changes = diffArrays(mine, theirs, { maxEditLength: MOST.edits }) ?? [];
  let next = 0;
  const pieces = changes.map(({ added, removed, count }, index) => {
    if (added) return removed || changes[index - 1]?.removed ? '' : ` ${SLOT} `;
    const run = one.slice(tokens[next]?.start, tokens[next + count]?.start);
    next += count;
    const isAtEdge = index === 0 || index === changes.length - 1;
    return !removed && countWords(run) >= (isAtEdge ? 1 : 2) ? run : SLOT + (run.endsWith(' ') ? ' ' : '');
  });
  return joinSlots(pieces.join('')).replace(/ +/g, ' ').trim();
}

function shinglesOf(wording: string): Set<string> {
  const tokens = tokensOf(wording).map(({ text }) => text);
  const starts = tokens.slice(SHINGLE_TOKENS - 1).keys();
  return new Set([...starts].map((at) => tokens.slice(at, at + SHINGLE_TOKENS).join(' ')));
}

/** At most `most` of the items, taken evenly. */
function spread<Item>(items: Item[], most: number): Item[] {
  const step = Math.ceil(items.length / most);
  return items.filter((_, index) => index % step === 0);
}
