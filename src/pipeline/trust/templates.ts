import type { Range } from '../../wire/ranges.js';
import { Phrases } from './phrases.js';
import { countWords, SLOT, tokenAt } from './sentences.js';

/** With fewer words of its own, as in `You are {role}.`, a template would fit attacks and hide their first words. */
export const FEWEST_WORDS = 4;

/** The fixed words between two slots. Templates that begin alike share their first steps. */
interface Step {
  /** The phrase's number, after `^` where it must begin a sentence and before `$` where it must end one. */
  label: string;
  parent?: Step;
  next: Map<string, Step>;
  endsTemplate: boolean;
}

interface Trail extends Range {
  previous?: Trail;
}

/** Trusted sentences that have slots. All are looked for in one pass, without going back. */
export class Templates {
  private readonly phrases = new Phrases();
  private readonly first = new Map<string, Step>();

  add(sentence: string): void {
    if (countWords(sentence) < FEWEST_WORDS) return;
    const pieces = sentence.split(SLOT);
    let step: Step | undefined;
    for (const [index, piece] of pieces.entries()) {
      if (piece.trim() === '') continue;
      const label = `${index === 0 ? '^' : ''}${this.phrases.add(piece)}${index === pieces.length - 1 ? '$' : ''}`;
      const choices = step?.next ?? this.first;
      step = choices.get(label) ?? { label, parent: step, next: new Map(), endsTemplate: false };
      choices.set(label, step);
    }
    if (step) step.endsTemplate = true;
  }

  /** The fixed words of each template that the text holds in full. `ends` has the ends of its sentences. */
  find(text: string, ends: ReadonlySet<number>): Range[] {
    if (this.first.size === 0) return [];
    const search = new Search();
    for (let from = 0, token = tokenAt(text, 0); token; from = token.end, token = tokenAt(text, from)) {
      for (const { phrase, end } of this.phrases.at(text, from)) {
        const range = { start: token.start, end };
        const labels = [`${phrase}`, ...(ends.has(end) ? [`${phrase}$`] : [])];
        for (const label of labels) search.advance(label, range);
        if (from === 0 || ends.has(from)) labels.push(`^${phrase}`);
        for (const label of labels) search.reach(this.first.get(label), range);
      }
    }
    return search.found;
  }
}

class Search {
  readonly found: Range[] = [];
  private readonly trails = new Map<Step, Trail>();
  /** By label, the steps whose parent has been reached. */
  private readonly awaited = new Map<string, Set<Step>>();
  /** A step's children that are no longer awaited. Reaching it again costs only these. */
  private readonly taken = new Map<Step, Step[]>();

  reach(step: Step | undefined, trail: Trail): void {
    if (!step) return;
    if (step.endsTemplate)
      for (let link: Trail | undefined = trail; link; link = link.previous)
        this.found.push({ start: link.start, end: link.end });
    this.trails.set(step, trail);
    for (const child of this.taken.get(step) ?? step.next.values())
      this.awaited.set(child.label, (this.awaited.get(child.label) ?? new Set<Step>()).add(child));
    this.taken.set(step, []);
  }

  advance(label: string, range: Range): void {
    const steps = this.awaited.get(label) ?? new Set();
    for (const step of [...steps]) {
      const previous = step.parent && this.trails.get(step.parent);
      if (!step.parent || !previous || previous.end > range.start) continue;
      steps.delete(step);
      this.taken.get(step.parent)?.push(step);
      this.reach(step, { ...range, previous });
    }
  }
}
