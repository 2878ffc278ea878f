import type { Decision } from '../pipeline/decide.js';
import { TrustedPassages } from '../pipeline/trust/trusted-passages.js';
import { shownScore } from '../pipeline/verdict.js';
import { isWithheld } from '../telemetry/audit-passages.js';
import type { AuditRecord } from '../telemetry/audit-record.js';
import type { Logs } from './logs.js';
import { type FlaggedPassage, spell } from './passages.js';
import { decisionOn, isDoubted, mapRecords, type Rescored, type Rescorer } from './rescorer.js';
import { placeOf, type Sightings, type Suspects } from './sightings.js';
import { isFlagged, noOutcomes, type Outcomes } from './survey.js';

export interface Change {
  request_id: string;
  time: string;
  tenant?: string;
  was: Decision;
  now: Decision;
}

export interface Warning {
  request_id: string;
  path: string;
  reason: string;
}

/** What trusting some passages would have made of the logged requests. The lists hold the first of each. */
export interface Effect {
  changed: number;
  changes: Change[];
  /** Texts that would pass, though they are not just what was picked. */
  warned: number;
  warnings: Warning[];
  /** What `mode: block` would then make of the flagged requests. */
  outcomes: Outcomes;
}

export interface Picks {
  passages: readonly FlaggedPassage[];
  suspects: Suspects;
  /** False for a request whose policy does not take in the file that they go to. */
  applyTo(record: AuditRecord): boolean;
}

const MOST_LISTED = 1000;

export async function effectOf(picks: Picks, logs: Logs, rescorer: Rescorer): Promise<Effect> {
  const trusted = TrustedPassages.of(picks.passages.flatMap(({ sentences }) => sentences));
  const picked = new Set(picks.passages.flatMap(({ sightings }) => sightings));
  const effect: Effect = { changed: 0, changes: [], warned: 0, warnings: [], outcomes: noOutcomes() };

  async function compare(record: AuditRecord): Promise<{ change?: Change; warnings?: Warning[] }> {
    const { request_id, time, tenant, texts } = record;
    if (isWithheld(record)) return {};
    const touched = picks.applyTo(record) ? texts.filter(({ text }) => trusted.find(text).ranges.length > 0) : [];
    const policy = rescorer.policyFor(record);
    const before = await rescorer.rescore(record, policy, touched);
    const withPicks = { ...policy, trusted: [...policy.trusted, trusted] };
    const after = touched.length > 0 ? await rescorer.rescore(record, withPicks, touched) : before;
    const now = decisionOn(after, policy);
    if (isFlagged(record)) effect.outcomes[now]++;

    const warnings: Warning[] = [];
    for (const [index, old] of before.entries()) {
      const rest = after[index] as Rescored;
      if (old.verdict.isSafe || !rest.verdict.isSafe) continue;
      const wordings = await rescorer.suspectsIn(old, policy);
      const reason = reasonToWarn(wordings, rest, picks.suspects, picked);
      if (reason) warnings.push({ request_id, path: old.logged.path, reason });
    }
    const was = decisionOn(before, policy);
    return { change: was === now ? undefined : { request_id, time, tenant, was, now }, warnings };
  }

  for await (const { change, warnings = [] } of mapRecords(logs.records(), compare)) {
    if (change && effect.changed++ < MOST_LISTED) effect.changes.push(change);
    for (const warning of warnings) if (effect.warned++ < MOST_LISTED) effect.warnings.push(warning);
  }
  return effect;
}

/** `wordings` are what a text was flagged for, and `rest` is that text without the picks, now safe. */
function reasonToWarn(
  wordings: readonly string[],
  rest: Rescored,
  suspects: Suspects,
  picked: ReadonlySet<Sightings | undefined>,
): string | undefined {
  const other = wordings.find((wording) => !picked.has(suspects.find(wording)));
  if (other !== undefined) return `it was flagged for a sentence that you did not pick: ${spell(other)}`;
  if (isDoubted(rest.verdict)) return `the rest of it still scores ${shownScore(rest.verdict)}`;
  if (rest.logged.with_documents) return undefined;
  const place = placeOf(rest.logged);
  const usual = wordings.map((wording) => suspects.find(wording)?.places.commonest()[0]?.[0]);
  if (usual.length === 0 || usual.includes(place)) return undefined;
  return `the passage stands in ${place} text here, and mostly in ${usual[0]} text`;
}
