import { createHash } from 'node:crypto';
import { withoutTrusted } from '../pipeline/passages.js';
import { isTagged, isWithheld, passageOf } from '../telemetry/audit-passages.js';
import type { AuditRecord, AuditText } from '../telemetry/audit-record.js';
import type { Logs } from './logs.js';
import type { Rescorer } from './rescorer.js';
import { sentencesOf, wordingOf } from './sentences.js';
import { isFlagged } from './survey.js';
import { Tally } from './tally.js';
import { spelledOut, type Template, takeTemplates } from './templates.js';

export const MOST_DISTINCT = 500;
const MOST = { examples: 3, places: 10 };

/** Where and when one suspect sentence, or one template, was seen. */
export class Sightings {
  requests = 0;
  first = '';
  last = '';
  lastRequest = '';
  /** Hashes of the turns that it came in. */
  readonly surroundings = new Set<number>();
  readonly tenants = new Set<string>();
  /** Whose text it stood in, such as `user` or `tool read_file`. */
  readonly places = new Tally(MOST.places);
  /** Of a template, the first few sentences that fit it. */
  readonly examples = new Set<string>();
  readonly tags = { inside: false, outside: false };
  /** The suspects next to it: undefined until it is seen, and null unless they are always the same. */
  before?: Sightings | null;
  after?: Sightings | null;

  constructor(
    readonly wording: string,
    readonly template?: Template,
  ) {}

  inText(text: AuditText, record: AuditRecord, turn: number): void {
    // Clients send their history again with each turn, which must not make one attack look widespread.
    if (!text.older && this.surroundings.size < MOST_DISTINCT) this.surroundings.add(turn);
    if (text.with_documents) return;
    this.places.add(placeOf(text));
    this.tags[isTagged(text, record) ? 'inside' : 'outside'] = true;
  }

  inRequest({ time, tenant, request_id }: AuditRecord): void {
    this.requests++;
    if (tenant && this.tenants.size < MOST_DISTINCT) this.tenants.add(tenant);
    if (this.first === '' || time < this.first) this.first = time;
    if (time >= this.last) [this.last, this.lastRequest] = [time, request_id];
  }

  between(before: Sightings | null, after: Sightings | null): void {
    this.before = this.before === undefined || this.before === before ? before : null;
    this.after = this.after === undefined || this.after === after ? after : null;
  }
}

/** The suspect sentences, with those that differ in a few places gathered under templates. */
export class Suspects {
  private readonly exact: Map<string, Sightings>;
  private readonly templates: Sightings[];

  constructor(wordings: Tally) {
    const counts = new Map(wordings.commonest());
    this.templates = takeTemplates(counts).map((template) => new Sightings(template.wording, template));
    this.exact = new Map([...counts.keys()].map((wording) => [wording, new Sightings(wording)]));
  }

  get seen(): Sightings[] {
    return [...this.templates, ...this.exact.values()].filter(({ requests }) => requests > 0);
  }

  find(wording: string): Sightings | undefined {
    const exact = this.exact.get(wording);
    if (exact || this.templates.length === 0) return exact;
    const spelled = spelledOut(wording);
    return this.templates.find(({ template }) => template?.fits(spelled));
  }

  /** Counts each suspect in every flagged text, also where the model located something worse beside it. */
  async countIn(logs: Logs, rescorer: Rescorer): Promise<void> {
    if (this.exact.size + this.templates.length === 0) return;
    for await (const record of logs.records()) {
      if (!isFlagged(record) || isWithheld(record)) continue;
      const policy = rescorer.policyFor(record);
      const turn = hashOfNewestTurn(record);
      const inRecord = new Set<Sightings>();
      for (const logged of record.texts.filter(({ flagged }) => flagged)) {
        const { text } = withoutTrusted(passageOf(logged, record), policy);
        for (const sightings of this.seeIn(text, await rescorer.standInsIn(logged))) {
          sightings.inText(logged, record, turn);
          inRecord.add(sightings);
        }
      }
      for (const sightings of inRecord) sightings.inRequest(record);
    }
  }

  private seeIn(text: string, standIns: ReadonlySet<string>): Set<Sightings> {
    const row = sentencesOf(text).map((sentence) => {
      const wording = wordingOf(sentence, standIns);
      const found = this.find(wording);
      if (found?.template && found.examples.size < MOST.examples) found.examples.add(structuredClone(wording));
      return found;
    });
    for (const [index, found] of row.entries()) found?.between(row[index - 1] ?? null, row[index + 1] ?? null);
    return new Set(row.filter((found) => found !== undefined));
  }
}

export function placeOf({ origin, source, tool }: AuditText): string {
  return [origin ?? source, tool?.slice(0, 60)].filter(Boolean).join(' ');
}

function hashOfNewestTurn({ texts }: AuditRecord): number {
  const hash = createHash('sha256');
  for (const { text, older } of texts) if (!older) hash.update(text).update('\0');
  return hash.digest().readInt32LE();
}
