import type { RestoreFilter } from '../../mask/types.js';
import type { Policy } from '../combine-policy.js';
import type { Observer } from '../observer.js';
import { LinkFilter, type LinkFilterOptions } from './links/link-filter.js';
import type { Trust } from './links/link-rules.js';
import { RecitalFilter, type Secret } from './prompt-leak/recital.js';

/** A reply may name any number of hosts, and each finding is a line in the audit log. */
const MOST_LINK_FINDINGS = 32;

/** The checks on one reply's texts. A text is restored several times, and each finding is reported once. */
export class TextChecks {
  secret: Secret | undefined;
  /** One of the texts has recited the prompt. */
  recited = false;
  private readonly checksLinks: boolean;
  private destinations: Set<string | undefined> | undefined;

  constructor(
    private readonly trust: Trust,
    private readonly policy: Policy,
    private readonly observer: Observer,
  ) {
    this.checksLinks = !policy.trusted_destinations.includes('*');
  }

  /** A `quiet` filter reports nothing: it is for part of a text, whose end may cut a URL short. */
  links({ use, json, key }: Pick<LinkFilterOptions, 'use' | 'json' | 'key'>, quiet = false): RestoreFilter | undefined {
    if (!this.checksLinks) return undefined;
    const withholds = this.policy.mode !== 'observe';
    const found = (destination: string | undefined): void => {
      this.destinations ??= new Set();
      if (quiet || this.destinations.has(destination) || this.destinations.size >= MOST_LINK_FINDINGS) return;
      this.destinations.add(destination);
      this.observer.foundInReply?.({ check: 'link', action: withholds ? 'withheld' : 'reported', destination });
    };
    return new LinkFilter({ trust: this.trust, use, json, key, withholds, found });
  }

  recital(json: boolean): RecitalFilter | undefined {
    if (!this.secret) return undefined;
    const blocks = this.policy.prompt_leak === 'block' && this.policy.mode !== 'observe';
    const found = (): void => {
      if (this.recited) return;
      this.recited = true;
      this.observer.foundInReply?.({ check: 'prompt_leak', action: blocks ? 'withheld' : 'reported' });
    };
    return new RecitalFilter(this.secret, { blocks, json, found });
  }

  /** `text` is as the model wrote it. This reports nothing. */
  recitesPrompt(text: string): boolean {
    const filter = this.secret && new RecitalFilter(this.secret, { blocks: false, json: false, found() {} });
    filter?.flush(text);
    return filter?.recited ?? false;
  }
}
