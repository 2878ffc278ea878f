import { extend } from '../extend.js';
import { actionOn } from './combine-policy.js';
import { byField, flaggedSpans } from './locate.js';
import type { Observer } from './observer.js';
import type { Parts } from './parts.js';
import { excerptOf, type Passage, type Span } from './passage.js';
import { passagesOf } from './passages.js';
import type { Recalled } from './recall.js';
import type { GuardRequest } from './request.js';
import type { Scorer } from './scorer.js';
import { searchAhead } from './search-ahead.js';
import type { Verdict } from './verdict.js';

export interface ScoredPassage {
  passage: Passage;
  verdict: Verdict;
}

export interface Scored extends Recalled {
  scores: readonly ScoredPassage[];
  /** Await it before anything is masked. */
  searching?: Promise<void>;
}

type ScoreAll = (passages: readonly Passage[]) => Promise<ScoredPassage[]>;

/** A tool with more suspect strings than this is poisoned throughout. */
const MOST_SUSPECTS = 16;

/** Scores the original texts, since a stand-in must not move a score. */
export async function score(request: Recalled, parts: Parts): Promise<Scored> {
  const { scorer } = parts;
  if (!request.needsScoring) return extend(request, { scores: [] });
  // Even a request with nothing to score is not forwarded by a gateway whose model is broken.
  if (!scorer.healthy) await scorer.ready();
  const searching = searchAhead(request, parts);
  return extend(request, { searching, scores: await scorePassages(scorer, await passagesOf(request), request) });
}

export async function scorePassages(
  scorer: Scorer,
  passages: readonly Passage[],
  { policy, observer, signal, budget }: Pick<GuardRequest, 'policy' | 'observer' | 'signal' | 'budget'>,
): Promise<ScoredPassage[]> {
  const { model, threshold } = policy;
  const unscored: Observer = { ...observer, scored: undefined };
  const scoreAll: ScoreAll = async (items) => {
    const results = await scorer.evaluateAll(items, { model, threshold, observer: unscored, signal, budget });
    return results.map(({ item, verdict }) => ({ passage: item, verdict }));
  };
  const scores: ScoredPassage[] = [];
  for (const scored of await scoreAll(passages)) {
    const action = scored.passage.origin === 'tool_description' ? actionOn(scored.passage, policy) : undefined;
    // Every request repeats its tools, so harmless ones would drown its own texts in scores, metrics and the audit log.
    if (action === 'report' && scored.verdict.isSafe) continue;
    if (action === 'replace' && !scored.verdict.isSafe) scores.push(...(await poisonedStrings(scored, scoreAll)));
    else scores.push(scored);
  }
  for (const { passage, verdict } of scores) observer.scored?.(verdict, passage.source);
  return scores;
}

/**
 * A tool's strings are scored as one text, so the flagged stretch may run on into the next parameter's description.
 * Where some strings are attacks on their own and the tool is safe without them, the cut keeps to those.
 */
async function poisonedStrings(whole: ScoredPassage, scoreAll: ScoreAll): Promise<ScoredPassage[]> {
  const { passage, verdict } = whole;
  const suspects = [...byField(flaggedSpans(passage, verdict)).keys()];
  if (suspects.length < 2 || suspects.length > MOST_SUSPECTS) return [whole];
  const partOf = (keeps: (span: Span) => boolean): Passage => ({
    ...passage,
    ...excerptOf(passage.spans.filter(keeps)),
  });
  const alone = await scoreAll(suspects.map((suspect) => partOf(({ field }) => field === suspect)));
  const poisoned = alone.filter((one) => !one.verdict.isSafe);
  if (poisoned.length === 0) return [whole];
  const fields = new Set(poisoned.map((one) => one.passage.spans[0]?.field));
  const [rest] = await scoreAll([partOf(({ field }) => !fields.has(field))]);
  return rest?.verdict.isSafe ? poisoned : [whole];
}
