import type { Decision } from '../pipeline/decide.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';

/** What is logged of a request. It holds no text, path or header that the caller chose. */
export interface RequestRecord {
  request_id: string;
  api?: string;
  endpoint?: string;
  provider?: string;
  tenant?: string;
  /** `refused`: stopped for any other reason than its content. */
  decision: Decision | 'refused';
  category?: string;
  score?: number;
  /** Where the passages stand that were blocked, cut or reported. Their paths hold known keys alone. */
  located?: string[];
  masked?: number;
  /** Values that went upstream inside a PDF. */
  unmasked?: number;
  /** What the checks found in the reply. */
  reply?: Omit<ReplyFinding, 'tool' | 'destination'>[];
  error?: string;
}

export interface FinishedRequest extends RequestRecord {
  status: number | undefined;
  ms: number;
}

const KEPT = 100;

/** The last requests of each tenant on this replica. */
export class RecentDecisions {
  private readonly byTenant = new Map<string, { time: number; outcome: FinishedRequest }[]>();

  add(outcome: FinishedRequest): void {
    const tenant = outcome.tenant ?? '';
    const entries = this.byTenant.get(tenant) ?? [];
    if (entries.push({ time: Date.now(), outcome }) > KEPT) entries.shift();
    this.byTenant.set(tenant, entries);
  }

  /** The newest first. */
  of(tenant: string): (FinishedRequest & { time: string })[] {
    const entries = this.byTenant.get(tenant) ?? [];
    return entries.map(({ time, outcome }) => ({ time: new Date(time).toISOString(), ...outcome })).reverse();
  }
}
