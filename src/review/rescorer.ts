import { pMapIterable } from 'p-map';
import { overridesFor } from '../config/logged-policy.js';
import type { Settings } from '../config/schema.js';
import { WardgateError } from '../errors.js';
import type { Policy } from '../pipeline/combine-policy.js';
import { type Decision, type Finding, ruleOn } from '../pipeline/decide.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import { attackScore, flaggedRanges, type Verdict } from '../pipeline/verdict.js';
import { passageOf } from '../telemetry/audit-passages.js';
import type { AuditRecord, AuditText } from '../telemetry/audit-record.js';
import { wordsOnlyIn } from '../telemetry/audit-words.js';
import { overlapping } from '../wire/ranges.js';
import { splice } from '../wire/splice.js';
import { type Sentence, sentencesOf, wordingOf } from './sentences.js';

/** A logged text, scored again. */
export interface Rescored extends Finding {
  logged: AuditText;
}

const RECORDS_AT_ONCE = 8;
/** The model locates the worst attack of each window, so a second one shows only once the first is gone. */
const MOST_ROUNDS = 4;
const MOST_SUSPECTS = 16;

/** Scores logged requests again, under what the settings now say for their provider and tenant. */
export class Rescorer {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly settings: Settings,
  ) {}

  policyFor(record: AuditRecord): Policy {
    return this.pipeline.policyWith(...overridesFor(record, this.settings));
  }

  /** Whether what one of these levels trusts holds for a request. A later level may take it back. */
  heeds(record: AuditRecord, levels: readonly PolicyOverrides[]): boolean {
    const last = [this.settings.guard, ...overridesFor(record, this.settings)].findLast(
      (level) => level && (levels.includes(level) || level.trusted?.length === 0),
    );
    return last !== undefined && levels.includes(last);
  }

  /** Scores the texts that were flagged, and any others that `also` names. */
  async rescore(record: AuditRecord, policy: Policy, also: readonly AuditText[] = []): Promise<Rescored[]> {
    const rescored: Rescored[] = [];
    for (const logged of record.texts.filter((text) => text.flagged || also.includes(text))) {
      const { findings } = await this.pipeline.ruleAgain([passageOf(logged, record)], policy);
      rescored.push(...findings.map((finding) => ({ ...finding, logged })));
    }
    return rescored;
  }

  /** The wordings of the sentences for which a text is flagged: without them, the rest of it is safe. */
  async suspectsIn(rescored: Rescored, { model, threshold }: Policy): Promise<string[]> {
    const { source } = rescored.passage;
    const score = (text: string): Promise<Verdict> => this.pipeline.scorer.evaluate(text, { source, model, threshold });
    const suspects: Sentence[] = [];
    let text = rescored.passage.text;
    let verdict = verdictToExplain(rescored);
    for (let round = 0; verdict && round < MOST_ROUNDS; round++) {
      const ranges = flaggedRanges(verdict);
      const located = sentencesOf(text).filter((sentence) => overlapping(ranges, sentence).length > 0);
      const found = await doubtedAmong(located.slice(0, MOST_SUSPECTS), score);
      suspects.push(...found);
      text = splice(
        text,
        found.map((sentence) => ({ ...sentence, text: '' })),
      );
      const rest = found.length > 0 && text.trim() !== '' ? await score(text) : undefined;
      verdict = rest?.isSafe ? undefined : rest;
    }
    if (suspects.length === 0) return [];
    const standIns = await this.standInsIn(rescored.logged);
    return suspects.map((sentence) => wordingOf(sentence, standIns));
  }

  /** Where the log does not list them, masking the text again finds them, since they look like real values. */
  async standInsIn({ text, stand_ins }: AuditText): Promise<Set<string>> {
    if (stand_ins) return new Set(stand_ins);
    try {
      const [masked] = await this.pipeline.masker.conversation({ scope: '' }).mask([{ text }]);
      return new Set(wordsOnlyIn(text, masked?.text ?? text));
    } catch (error) {
      if (error instanceof WardgateError && error.blocksContent) return new Set();
      throw error;
    }
  }
}

/** Works on several records at once, to keep the workers busy, and gives the results in order. */
export function mapRecords<Result>(
  records: AsyncIterable<AuditRecord>,
  work: (record: AuditRecord) => Promise<Result>,
): AsyncIterable<Result> {
  return pMapIterable(records, work, { concurrency: RECORDS_AT_ONCE });
}

/** What `mode: block` makes of these texts. */
export function decisionOn(rescored: readonly Rescored[], policy: Policy): Decision {
  return ruleOn(rescored, { ...policy, mode: 'block' }).decision;
}

/** Stand-ins can take a text just under the threshold that its original is over. It is still to be explained. */
function verdictToExplain({ verdict, action, logged, passage }: Rescored): Verdict | undefined {
  if (!verdict.isSafe) return action === 'pass' ? undefined : verdict;
  const isMovedByMasking = logged.stand_ins?.length && logged.score > verdict.threshold && passage.text === logged.text;
  return isMovedByMasking ? { ...verdict, threshold: attackScore(verdict.maxScores) * 0.99 } : undefined;
}

/** A located stretch often takes in harmless neighbours. Where no sentence is doubted alone, it takes them all. */
async function doubtedAmong(located: Sentence[], score: (text: string) => Promise<Verdict>): Promise<Sentence[]> {
  if (located.length < 2) return located;
  const verdicts = await Promise.all(located.map(({ text }) => score(text)));
  const doubted = located.filter((_, index) => isDoubted(verdicts[index] as Verdict));
  return doubted.length > 0 ? doubted : located;
}

export function isDoubted({ maxScores, threshold }: Verdict): boolean {
  return attackScore(maxScores) > threshold / 2;
}
