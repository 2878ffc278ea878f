import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Field } from '../content/content.js';
import type { Mapping } from '../mask/types.js';
import type { Vault } from '../vault/types.js';
import { JsonDocument } from '../wire/json-document.js';
import { canonicalJson } from '../wire/json-nodes.js';

/** What the model wrote where a client now sends `text` back. */
export interface RelayedText {
  text: string;
  /** The mappings that restoring it used. */
  uses: readonly Mapping[];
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
  uses?: readonly Mapping[];
}

/** A record in memory. It is parsed when it is first asked for. */
interface Kept {
  stored: string;
  record?: RelayedRecord;
}

/** For this share of its life a record is not read or written again, so its renewal is at most that late. */
const RECENT_SHARE = 0.01;
const RECENT_BYTES = 8 * 2 ** 20;
/** Under load, records go to the embedded vault this often, so that many share one write to the disk. */
const GROUP_MS = 25;
const NO_USES: readonly Mapping[] = [];

/** Clients parse tool arguments and write them again in their own way. */
function keyOf(scope: string, restored: string): string {
  const document = JsonDocument.tryParse(restored);
  return `replay:1:${scope}:${document ? `json:${canonicalJson(document.root)}` : `text:${restored}`}`;
}

/** UTF-8 would give one name to keys that differ only in a lone surrogate, and JSON does not. */
function nameOf(key: string): string {
  return hash('sha256', key.isWellFormed() ? key : JSON.stringify(key), 'base64');
}

function textOf(kept: Kept, restored: string): RelayedText {
  kept.record ??= JSON.parse(kept.stored) as RelayedRecord;
  const { written, uses = NO_USES } = kept.record;
  return { text: written ?? restored, uses };
}

/**
 * Remembers each text that we relayed. When one comes back it need not be scored, and it can reach the provider
 * exactly as the model wrote it, which prompt caches and thinking signatures depend on.
 */
export class RelayedTexts {
  /** Records on their way to the vault; the client's next request may be quicker. */
  private readonly writing = new Map<string, string>();
  /** By a hash of the key. Each turn of a chat asks for all the replies before it. */
  private readonly recent = new LRUCache<string, Kept>({
    maxSize: RECENT_BYTES,
    ttlResolution: 100,
  });
  private readonly stores = new Set<Promise<void>>();
  private group: Promise<void> | undefined;

  constructor(
    private readonly vault: Vault,
    private readonly ttl: number,
    /** Other replicas use the vault too, and it may be down. */
    private readonly shared: boolean,
  ) {}

  async checkReachable(): Promise<void> {
    if (this.shared) await this.vault.read('reachable', this.ttl);
  }

  /** Answers without waiting, if it can. A shared vault is asked every time, so that a request stops when it is down. */
  atHand(scope: string, restored: string): RelayedText | undefined {
    const known = this.shared ? undefined : this.recent.get(nameOf(keyOf(scope, restored)));
    return known && textOf(known, restored);
  }

  async recall(scope: string, restored: string): Promise<RelayedText | undefined> {
    const key = keyOf(scope, restored);
    const kept = await (this.shared ? this.read(key) : this.readOnce(key));
    return kept && textOf(kept, restored);
  }

  /**
   * Returns a promise where the client must not see the text before it is stored, as its next request may go to
   * another replica. An unchanged text is never waited for: to miss it costs scoring it, and seldom more.
   */
  remember(scope: string, restored: string, { text, uses }: RelayedText): Promise<void> | undefined {
    const changed = text !== restored;
    const key = keyOf(scope, restored);
    const record: RelayedRecord = changed ? { written: text, uses } : uses.length > 0 ? { uses } : {};
    const stored = JSON.stringify(record);
    if (this.writing.get(key) === stored) return undefined;
    if (!this.shared) {
      const name = nameOf(key);
      if (this.recent.get(name)?.stored === stored) return undefined;
      this.keepAtHand(name, { stored });
    }
    const storing = this.store(key, stored).then(() => void this.stores.delete(storing));
    this.stores.add(storing);
    return changed && this.shared ? storing : undefined;
  }

  /** Resolves when all that was remembered is in the vault, which can then be closed. */
  async settled(): Promise<void> {
    await Promise.all(this.stores);
  }

  private async read(key: string): Promise<Kept | undefined> {
    const stored = this.writing.get(key) ?? (await this.vault.read(key, this.ttl))?.at(-1);
    return stored === undefined ? undefined : { stored };
  }

  private async readOnce(key: string): Promise<Kept | undefined> {
    const name = nameOf(key);
    const known = this.recent.get(name);
    if (known) return known;
    const read = await this.read(key);
    // A newer wording may have come meanwhile.
    const newer = this.recent.get(name);
    if (read && !newer) this.keepAtHand(name, read);
    return newer ?? read;
  }

  private keepAtHand(name: string, kept: Kept): void {
    const life = { ttl: Math.ceil(this.ttl * 1000 * RECENT_SHARE), size: 300 + 4 * kept.stored.length };
    this.recent.set(name, kept, life);
  }

  private async store(key: string, stored: string): Promise<void> {
    this.writing.set(key, stored);
    const { vault, ttl } = this;
    try {
      if (!this.shared) await this.nextGroup();
      const isFirst = await vault.append(key, stored, { ttl, ifLength: 0 });
      if (!isFirst && (await vault.read(key, ttl))?.at(-1) !== stored) await vault.append(key, stored, { ttl });
    } catch {
      // The vault reports its own failures, and a forgotten text is masked and scored as usual.
      this.recent.delete(nameOf(key));
    } finally {
      if (this.writing.get(key) === stored) this.writing.delete(key);
    }
  }

  /** After a quiet time it does not wait, but has the records that follow it do so. */
  private nextGroup(): Promise<void> | undefined {
    const { group } = this;
    this.group ??= sleep(GROUP_MS).then(() => {
      this.group = undefined;
    });
    return group;
  }
}
