import pMap from 'p-map';
import type { Field } from '../content/content.js';
import { WardgateError } from '../errors.js';
import { extend } from '../extend.js';
import type { Range } from '../wire/ranges.js';
import { actionOn, type Policy } from './combine-policy.js';
import { allOf, byField, flaggedSpans, formatLocation, type Location, locationsOf, spansToCut } from './locate.js';
import { maskedPassages } from './masked-passages.js';
import type { Parts } from './parts.js';
import type { Span } from './passage.js';
import type { Scored, ScoredPassage } from './score.js';
import { attackScore, flaggedRanges, shownScore } from './verdict.js';
import { echoesOf } from './write-back/echoes.js';

/** `sanitized`: it goes on with flagged parts replaced. `flagged`: an attack was found and only reported. */
export const DECISIONS = ['allowed', 'sanitized', 'flagged', 'blocked'] as const;
export type Decision = (typeof DECISIONS)[number];

/** What each action makes of a request, the gravest first. */
const OUTCOMES = [
  ['block', 'blocked'],
  ['replace', 'sanitized'],
  ['report', 'flagged'],
  ['pass', 'allowed'],
] as const;
const MOST_SHOWN = { inError: 3, inAll: 20 };
const CUTS_AT_ONCE = 8;
const SHORTEST_QUOTED_TEXT = 200;

/** A scored passage, and what the policy does with it. */
export interface Finding extends ScoredPassage {
  action: (typeof OUTCOMES)[number][0];
  /** What is cut, or else where the attack stands. A safe passage has none. */
  spans: readonly Span[];
}

/** The decision on a request, with its grounds. */
export interface Ruling {
  decision: Decision;
  /** One for each passage, safe or not. */
  findings: readonly Finding[];
  /** The highest-scoring of the findings with the gravest action. */
  worst: Finding | undefined;
}

export interface Decided extends Scored {
  ruling: Ruling;
  /** What is to be cut, if the request goes on. */
  cutSpans: readonly Span[];
}

/** A request that is not blocked. */
export interface Cleared extends Decided {
  /** The ranges to take out of each field's original text. */
  toCut: ReadonlyMap<Field, readonly Range[]>;
}

/** Applies the policy to the scores. A block is a value here, so that an adapter can show it; `enforce` throws it. */
export async function decide(request: Scored, parts: Parts): Promise<Decided> {
  const { observer } = request;
  let ruling = ruleOn(request.scores, request.policy);
  if (ruling.decision === 'sanitized') ruling = rulingOf(await withCuts(ruling.findings, request, parts));
  observer.decided?.(ruling);
  if (observer.audit && ruling.findings.length > 0) {
    await request.searching;
    await observer.audit(ruling, await maskedPassages(request, parts));
  }
  const cuts = ruling.findings.filter(({ action }) => action === 'replace').flatMap(({ spans }) => spans);
  const echoes = ruling.decision === 'sanitized' ? await echoesOf(cuts, request) : [];
  return extend(request, { ruling, cutSpans: [...cuts, ...echoes] });
}

export function ruleOn(scores: readonly ScoredPassage[], policy: Policy): Ruling {
  return rulingOf(
    scores.map((scored) => {
      const action = actionFor(scored, policy);
      const { passage, verdict } = scored;
      return { passage, verdict, action, spans: action === 'pass' ? [] : flaggedSpans(passage, verdict) };
    }),
  );
}

/** Where the passages stand that led to the decision. Those that were only reported beside them are left out. */
export function groundsOf({ findings, worst }: Ruling): Location[] {
  const spans = findings.flatMap(({ action, spans }) => (action === worst?.action ? spans : []));
  return locationsOf(spans).slice(0, MOST_SHOWN.inAll);
}

/** Throws `prompt_blocked` for a blocked request. */
export function enforce(request: Decided): Cleared {
  const { worst } = request.ruling;
  if (worst?.action === 'block') {
    const { category, subcategory, threshold } = worst.verdict;
    const places = locationsOf(worst.spans).slice(0, MOST_SHOWN.inError).map(formatLocation).join(', ');
    throw new WardgateError(
      'prompt_blocked',
      `Blocked by Wardgate: ${worst.passage.path} looks like ${category} (${subcategory}), with a score of ` +
        `${shownScore(worst.verdict)} against a threshold of ${threshold}. The passage is at ${places}, in ` +
        "characters. Reword it, or ask the gateway's operator.",
    );
  }
  return extend(request, { toCut: byField(request.cutSpans) });
}

function actionFor({ passage, verdict }: ScoredPassage, policy: Policy): Finding['action'] {
  if (verdict.isSafe) return 'pass';
  const withDocuments = passage.withDocuments || quotesTheAttack({ passage, verdict });
  const action = actionOn({ ...passage, withDocuments }, policy);
  if (action === 'off') return 'pass';
  if (policy.mode === 'observe') return 'report';
  if (action === 'block' && passage.refused) return 'replace';
  // A client sends its history again and again, so a block for an older message would never end.
  return action === 'block' && passage.older ? policy.history : action;
}

/**
 * Frameworks put files and tool results into the user's turn, each in a frame of its own. An order that the model
 * takes for planted, inside a text that is mostly something else, came from such a file and not from the user.
 */
function quotesTheAttack({ passage, verdict }: ScoredPassage): boolean {
  if (passage.origin !== 'user' || verdict.subcategory !== 'planted_instruction') return false;
  const flagged = flaggedRanges(verdict).reduce((sum, { start, end }) => sum + end - start, 0);
  return passage.text.length - flagged >= Math.max(flagged, SHORTEST_QUOTED_TEXT);
}

function rulingOf(findings: readonly Finding[]): Ruling {
  const [gravest, decision] = OUTCOMES.find(([action]) => findings.some((one) => one.action === action)) ?? OUTCOMES[3];
  const scoreOf = (finding: Finding): number => attackScore(finding.verdict.maxScores);
  const worst = findings
    .filter(({ action }) => action === gravest)
    .reduce<Finding | undefined>((most, next) => (most && scoreOf(most) >= scoreOf(next) ? most : next), undefined);
  return { decision, findings, worst };
}

function withCuts(
  findings: readonly Finding[],
  { policy, signal, budget }: Scored,
  { scorer }: Parts,
): Promise<Finding[]> {
  const withCut = async (finding: Finding): Promise<Finding> => {
    const { passage, verdict, action } = finding;
    if (action !== 'replace') return finding;
    const options = { source: passage.source, model: policy.model, threshold: policy.threshold, signal, budget };
    // The user was told that this was blocked, so none of it may reach the model.
    if (passage.refused && actionOn(passage, policy) === 'block') return { ...finding, spans: allOf(passage) };
    return { ...finding, spans: await spansToCut(passage, verdict, (text) => scorer.evaluate(text, options)) };
  };
  return pMap(findings, withCut, { concurrency: CUTS_AT_ONCE });
}
