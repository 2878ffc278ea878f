import type { Decision } from '../pipeline/decide.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import type { Evidence } from './evidence.js';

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

export interface KeptDecision {
  time: number;
  outcome: FinishedRequest;
  evidence: Evidence;
  /** The caller's own ids for the request. They can be searched for, and are never shown. */
  callerIds: { caller_request_id?: string; trace_id?: string };
}

interface Entry extends KeptDecision {
  /** Orders requests that end in the same millisecond. */
  serial: number;
  places: number;
}

/** How many of each kind are kept. A flood of one kind pushes out none of another. */
const PLACES = { findings: 5000, failures: 1000, allowed: 5000 };
/** A decision with long quotes takes several places, which bounds the memory. */
const CHARACTERS_A_PLACE = 1500;

/** The last requests on this replica. */
export class RecentDecisions {
  private readonly shelves = {
    findings: new Shelf(PLACES.findings),
    failures: new Shelf(PLACES.failures),
    allowed: new Shelf(PLACES.allowed),
  };
  private serial = 0;

  add(outcome: FinishedRequest, evidence: Evidence, callerIds: KeptDecision['callerIds']): void {
    const entry = { time: Date.now(), outcome, evidence, callerIds, serial: this.serial++, places: 1 };
    const kind = kindOf(outcome);
    if (kind === 'allowed') {
      this.shelves.allowed.add(entry);
      return;
    }
    // A copy, since a string that was sliced from a body keeps all of that body in memory.
    const json = JSON.stringify(entry);
    this.shelves[kind].add({ ...(JSON.parse(json) as Entry), places: Math.ceil(json.length / CHARACTERS_A_PLACE) });
  }

  /** A tenant's newest decisions that match, the newest first. */
  find(tenant: string, matches: (decision: KeptDecision) => boolean, most: number): KeptDecision[] {
    const found = Object.values(this.shelves).flatMap((shelf) => shelf.of(tenant).filter(matches).slice(-most));
    return found.sort((a, b) => b.serial - a.serial).slice(0, most);
  }

  /** The APIs that a tenant's decisions name. */
  apisOf(tenant: string): string[] {
    const apis = new Set<string>();
    for (const shelf of Object.values(this.shelves)) {
      for (const { outcome } of shelf.of(tenant)) if (outcome.api) apis.add(outcome.api);
    }
    return [...apis].sort();
  }
}

function kindOf({ decision, reply, unmasked, error }: FinishedRequest): keyof typeof PLACES {
  if (reply || unmasked || (decision !== 'allowed' && decision !== 'refused')) return 'findings';
  return error ? 'failures' : 'allowed';
}

/** Places that the tenants seen so far share equally, so that none can push out another's. */
class Shelf {
  private readonly byTenant = new Map<string, { entries: Entry[]; used: number }>();

  constructor(private readonly places: number) {}

  add(entry: Entry): void {
    const tenant = entry.outcome.tenant ?? '';
    const known = this.byTenant.get(tenant);
    const own = known ?? { entries: [], used: 0 };
    if (!known) this.byTenant.set(tenant, own);
    own.entries.push(entry);
    own.used += entry.places;
    const share = this.places / this.byTenant.size;
    // A new tenant shrinks everyone's share.
    for (const held of known ? [own] : this.byTenant.values()) {
      while (held.used > share && held.entries.length > 1) held.used -= (held.entries.shift() as Entry).places;
    }
  }

  /** The oldest first. */
  of(tenant: string): readonly Entry[] {
    return this.byTenant.get(tenant)?.entries ?? [];
  }
}
