import type { Decision } from '../pipeline/decide.js';
import { isWithheld } from '../telemetry/audit-passages.js';
import type { AuditRecord } from '../telemetry/audit-record.js';
import type { Logs } from './logs.js';
import { decisionOn, mapRecords, type Rescorer } from './rescorer.js';
import { Tally } from './tally.js';

export type Outcomes = Record<Decision, number>;

export interface ReplyCount {
  check: string;
  action: string;
  tool?: string;
  destination?: string;
  count: number;
}

/** What a first reading of the logs finds. */
export interface Survey {
  requests: number;
  flagged: number;
  /** Flagged requests whose text the log withholds. */
  withheld: number;
  /** What `mode: block` would make of the other flagged requests, under today's settings. */
  outcomes: Outcomes;
  /** The wordings of the sentences that they are flagged for. */
  suspects: Tally;
  replies: ReplyCount[];
}

const MOST = { suspects: 2500, replies: 1000 };

export function noOutcomes(): Outcomes {
  return { blocked: 0, sanitized: 0, flagged: 0, allowed: 0 };
}

export function isFlagged({ texts }: AuditRecord): boolean {
  return texts.some(({ flagged }) => flagged);
}

export async function survey(logs: Logs, rescorer: Rescorer): Promise<Survey> {
  const found = { requests: 0, flagged: 0, withheld: 0, outcomes: noOutcomes(), suspects: new Tally(MOST.suspects) };
  const replies = new Tally(MOST.replies);

  async function read(record: AuditRecord): Promise<string[]> {
    if (record.reply) {
      const { check, action, tool, destination } = record.reply;
      replies.add(JSON.stringify({ check, action, tool, destination }));
      return [];
    }
    found.requests++;
    if (!isFlagged(record)) return [];
    found.flagged++;
    if (isWithheld(record)) {
      found.withheld++;
      return [];
    }
    const policy = rescorer.policyFor(record);
    const rescored = await rescorer.rescore(record, policy);
    found.outcomes[decisionOn(rescored, policy)]++;
    return (await Promise.all(rescored.map((text) => rescorer.suspectsIn(text, policy)))).flat();
  }

  for await (const wordings of mapRecords(logs.records(), read)) {
    for (const wording of new Set(wordings)) found.suspects.add(wording);
  }
  return { ...found, replies: replies.commonest().map(([key, count]) => ({ ...JSON.parse(key), count })) };
}
