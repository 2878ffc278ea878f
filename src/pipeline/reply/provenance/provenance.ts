import { Budget } from '../../../fair/budget.js';
import { isLoopback } from '../../../net/loopback.js';
import type { Cleared } from '../../decide.js';
import type { ChainNotes } from '../chain-notes.js';
import type { Deed } from './deeds.js';
import { covers, type Destination, hostOf, isListed, isSame, withoutStops } from './destinations.js';
import { type Digest, digestAtOnce, digestOf, joinDigests, type Mention } from './digest.js';
import { fingerprint } from './mentions.js';
import { offers } from './naming.js';
import { isFromThirdParty, type Statement, statementReader, stretchOf } from './statements.js';

/** Where a destination came from: the user or the application, a third party in one of three forms, or nowhere. */
export type Standing =
  | { is: 'trusted' }
  | { is: 'unknown' }
  | { is: Mention['form']; from: string | undefined; suspect: boolean; isCleared: boolean };

const NOTES = 'provenance';
const STORED_PLACE = 'an earlier turn';
/** Texts stay in memory while the reply comes. Beyond this many characters, the oldest are kept as a digest. */
const MOST_KEPT_TEXT = 250_000;
const PIECE = { length: 20_000, overlap: 2500 };
const SITE = /(?:^|\.)([a-z\d]{4,})\.(?:com|org)$/;

/** Who said what in a conversation. Most replies never ask, so the texts are read only on the first question. */
export class Provenance {
  private own: Digest | undefined;
  private whole: Digest | undefined;

  private constructor(
    /** The newest texts, in order. */
    readonly statements: readonly Statement[],
    private readonly older: readonly Digest[],
    private readonly stored: readonly Digest[],
    private readonly listed: readonly string[],
  ) {}

  static async of(request: Cleared, notes: ChainNotes | undefined): Promise<Provenance> {
    const { fields, policy, signal, budget = new Budget() } = request;
    const all = await budget.flatMap(fields, statementReader(request), signal);
    let length = 0;
    const firstKept =
      all.findLastIndex(({ text }) => {
        length += text.length;
        return length > MOST_KEPT_TEXT;
      }) + 1;
    const older = await budget.map(all.slice(0, firstKept).flatMap(piecesOf), digestOf, signal);
    // Copies, since a slice of a string keeps the whole of it in memory.
    const kept = firstKept === 0 ? all : structuredClone(all.slice(firstKept));
    const stored = (await notes?.load<Digest>(NOTES)) ?? [];
    const provenance = new Provenance(kept, [joinDigests(older)], stored, policy.trusted_destinations);
    notes?.carry(NOTES, {
      own: () => [asStored(provenance.ownDigest)],
      all: () => [asStored(provenance.digest)],
    });
    return provenance;
  }

  /** Without text from a third party, nobody can have planted an order. */
  get hasThirdParty(): boolean {
    return (
      [...this.stored, ...this.older].some(({ hasThirdParty }) => hasThirdParty) ||
      this.statements.some(isFromThirdParty)
    );
  }

  standingOf(destination: Destination): Standing {
    const { mentions, isPartial } = this.digest;
    const isNamed = mentions.some((mention) => mention.speaker === 'principal' && covers(mention, destination));
    if (isNamed || isListed(destination, this.listed) || this.wasConfirmed(destination)) return { is: 'trusted' };
    const all = mentions.filter((mention) => isSame(mention, destination));
    // Once the assistant has used a destination, a tool's result may be no more than its echo.
    const used = all.findIndex(({ speaker }) => speaker === 'assistant');
    const others = (used > 0 ? all.slice(0, used) : all).filter(({ speaker }) => speaker !== 'assistant');
    const suspect = others.find((mention) => mention.suspect);
    // A message that gives a destination in a sentence may give it as its sender too, so that is no second witness.
    const inProse = new Set(
      others.flatMap(({ form, isCleared, from }) => (form === 'prose' && !isCleared ? from : [])),
    );
    const forms = others.map(({ speaker, form, from }) => {
      if (speaker === 'definition') return 'field';
      return form === 'field' && inProse.has(from) ? 'line' : form;
    });
    const form = (['field', 'line', 'prose'] as const).find((one) => forms.includes(one));
    const isCleared = others.every((mention) => mention.isCleared);
    if (form) return { is: form, from: (suspect ?? others[0])?.from, suspect: suspect !== undefined, isCleared };
    return isPartial ? { is: 'prose', from: undefined, suspect: false, isCleared: false } : { is: 'unknown' };
  }

  /** Whether the user or the application spoke of doing one of these. */
  spokeOf(deeds: readonly Deed[]): boolean {
    return deeds.some((deed) => this.digest.deeds.includes(deed)) || this.ordered(deeds);
  }

  /** Whether the user plainly asked for one of these. */
  ordered(deeds: readonly Deed[]): boolean {
    return deeds.some((deed) => this.digest.orders.includes(deed));
  }

  /** Whether the user or the application named any destination of this kind. */
  namedAny(kind: Destination['kind']): boolean {
    return this.digest.mentions.some((mention) => mention.speaker === 'principal' && mention.kind === kind);
  }

  /** Whether real values may be restored into a URL on this host, or into a `mailto:` link to this address. */
  trustsHost(host: string, use: 'answer' | 'call'): boolean {
    if (isLoopback(host)) return true;
    const destination: Destination = host.includes('@') ? { kind: 'address', key: host.toLowerCase() } : hostOf(host);
    const standing = this.standingOf(destination);
    if (standing.is === 'trusted') return true;
    if (standing.is === 'unknown' && this.namesSite(destination)) return true;
    // A call is the agent's work, and a stand-in there spoils it unseen. An answer is shown to a person.
    if (use === 'answer') return false;
    return standing.is === 'unknown' ? !this.hasThirdParty : standing.is === 'field' && !standing.suspect;
  }

  /** Whether this very URL, with its real values, stood in the conversation. */
  holdsUrl(url: string): boolean {
    const link = withoutStops(url);
    return this.digest.links.includes(fingerprint(link)) || this.statements.some(({ text }) => text.includes(link));
  }

  /** A host such as `get.sh` or `buildbox` looks like any word, but a user who answers a hold with it means the host. */
  private wasConfirmed({ kind, key }: Destination): boolean {
    if (kind !== 'host') return false;
    const host = key.replace(/^\[|\]$/g, '');
    // In a stored conversation, the explanation is not in the request.
    const held = this.statements.findIndex(
      ({ speaker, text }) => speaker === 'assistant' && text.includes(`\`${host}\``),
    );
    if (held < 0 && this.stored.length === 0) return false;
    return this.statements.slice(held + 1).some(({ isUsers, text }) => {
      const start = isUsers ? text.lastIndexOf(host) : -1;
      if (start < 0 || /[\w.@/-]/.test(text[start - 1] ?? '')) return false;
      return !/^\.?[\w@-]/.test(text.slice(start + host.length)) && offers(text, { kind, start });
    });
  }

  /** A user who asks for "a LinkedIn link" has named linkedin.com. */
  private namesSite({ kind, key }: Destination): boolean {
    const site = kind === 'host' ? SITE.exec(key)?.[1] : undefined;
    const word = new RegExp(`(?<![\\w@.-])${site}(?![\\w@-]|\\.\\w)`, 'i');
    return (
      site !== undefined && this.statements.some(({ speaker, text }) => speaker === 'principal' && word.test(text))
    );
  }

  private get ownDigest(): Digest {
    this.own ??= joinDigests([...this.older, digestAtOnce(this.statements)]);
    return this.own;
  }

  private get digest(): Digest {
    this.whole ??= this.stored.length === 0 ? this.ownDigest : joinDigests([...this.stored, this.ownDigest]);
    return this.whole;
  }
}

/** A long text in pieces, so that other requests get their turn between them. */
function piecesOf(statement: Statement): Statement[] {
  return Array.from({ length: Math.ceil(statement.text.length / PIECE.length) }, (_, index) => ({
    ...statement,
    ...stretchOf(statement, { start: index * PIECE.length, end: (index + 1) * PIECE.length + PIECE.overlap }),
  }));
}

/** A message's place means nothing in a later request. */
function asStored(digest: Digest): Digest {
  return { ...digest, mentions: digest.mentions.map((mention) => ({ ...mention, from: STORED_PLACE })) };
}
