import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Field } from '../content/find-texts.js';
import type { Mapping } from '../mask/types.js';
import type { Vault } from '../vault/types.js';
import { JsonDocument } from '../wire/json-document.js';
import { canonicalJson } from '../wire/json-nodes.js';

/** What the model wrote where a client now sends `text` back. */
export interface RelayedText {
  text: string;
  /** The mappings that restoring it used. */
  uses: Mapping[];
}

/** A field's share of a relayed text. */
export interface Replayed extends RelayedText {
  /** Where the client holds the text in several fields: those, and all of it. */
  run?: { fields: readonly Field[]; text: string };
}

/** Cuts the model's text into as many pieces as the client has. Where the cuts fall does not matter to the model. */
export function splitAcross(run: readonly Field[], text: string): [Field, string][] {
  let start = 0;
  return run.map((field, index) => {
    const after = run.length - 1 - index;
    let end = after === 0 ? text.length : Math.max(start, Math.min(start + field.text.length, text.length - after));
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++;
    const piece = text.slice(start, end);
    start = end;
    return [field, piece];
  });
}

/** The stored form. Without `written`, the text was relayed as the model wrote it. */
interface RelayedRecord {
  written?: string;
  uses?: Mapping[];
}

/** A record that was just read is not read again for this share of its life, so its renewal is at most that late. */
const RECENT_SHARE = 0.01;
const RECENT_BYTES = 4 * 2 ** 20;

/** Clients parse tool arguments and write them again in their own way. */
function keyOf(scope: string, restored: string): string {
  const document = JsonDocument.tryParse(restored);
  return `replay:1:${scope}:${document ? `json:${canonicalJson(document.root)}` : `text:${restored}`}`;
}

/** As JSON, since UTF-8 would give one name to keys that differ only in a lone surrogate. */
function nameOf(key: string): string {
  return hash('sha256', JSON.stringify(key), 'base64');
}

/**
 * Remembers each text that we relayed. When one comes back it need not be scored, and it can reach the provider
 * exactly as the model wrote it, which prompt caches and thinking signatures depend on.
 */
export class RelayedTexts {
  /** Records on their way to the vault; the client's next request may be quicker. */
  private readonly writing = new Map<string, string>();
  /** By a hash of the key. Each turn of a chat asks for all the replies before it. */
  private readonly recent = new LRUCache<string, string>({
    maxSize: RECENT_BYTES,
    sizeCalculation: (record) => 200 + 2 * record.length,
  });

  constructor(
    private readonly vault: Vault,
    private readonly ttl: number,
    /** Other replicas use the vault too, and it may be down. */
    private readonly shared: boolean,
  ) {}

  async checkReachable(): Promise<void> {
    if (this.shared) await this.vault.read('reachable', this.ttl);
  }

  async recall(scope: string, restored: string): Promise<RelayedText | undefined> {
    const key = keyOf(scope, restored);
    const stored = this.writing.get(key) ?? (await this.read(key));
    if (stored === undefined) return undefined;
    const { written = restored, uses = [] } = JSON.parse(stored) as RelayedRecord;
    return { text: written, uses };
  }

  /**
   * Returns a promise where the client must not see the text before it is stored, as its next request may go to
   * another replica. An unchanged text is never waited for: to miss it costs scoring it, and seldom more.
   */
  remember(scope: string, restored: string, { text, uses }: RelayedText): Promise<void> | undefined {
    const changed = text !== restored;
    const storing = this.store(
      keyOf(scope, restored),
      JSON.stringify((changed ? { written: text, uses } : uses.length > 0 ? { uses } : {}) satisfies RelayedRecord),
    );
    return changed && this.shared ? storing : undefined;
  }

  /** A shared vault is asked every time, so that a request stops when it is down. */
  private async read(key: string): Promise<string | undefined> {
    const name = this.shared ? undefined : nameOf(key);
    const known = name && this.recent.get(name);
    if (known) return known;
    const record = (await this.vault.read(key, this.ttl))?.at(-1);
    if (name && record) this.recent.set(name, record, { ttl: Math.ceil(this.ttl * 1000 * RECENT_SHARE) });
    return record;
  }

  private async store(key: string, record: string): Promise<void> {
    if (this.writing.get(key) === record) return;
    this.writing.set(key, record);
    const { vault, ttl } = this;
    try {
      const isFirst = await vault.append(key, record, { ttl, ifLength: 0 });
      if (!isFirst && (await vault.read(key, ttl))?.at(-1) !== record) await vault.append(key, record, { ttl });
    } catch {
      // The vault reports its own failures, and a forgotten text is masked and scored as usual.
    } finally {
      this.recent.delete(nameOf(key));
      if (this.writing.get(key) === record) this.writing.delete(key);
    }
  }
}
