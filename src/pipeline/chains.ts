import type { Reference } from '../dialects/dialect.js';
import { WardgateError } from '../errors.js';
import type { Mapping } from '../mask/types.js';
import type { Arrived } from '../proxy/exchange.js';
import { credentialsOf } from '../upstreams/credentials.js';
import { holdsCredential, type Upstream } from '../upstreams/upstreams.js';
import type { Vault } from '../vault/types.js';

const YEAR = 365 * 24 * 60 * 60;

/** Whose chain it is. An id alone must not open one, since ids travel further than credentials. */
export interface ChainOwner {
  provider: string;
  credential: string;
}

/** Beside a gateway key, and a provider's credential that the gateway holds, the caller's own is only a placeholder. */
export function ownerOf({ req, context }: Arrived, upstream: Upstream): ChainOwner {
  const { keyId, keySlots } = context.caller;
  const own = keyId && holdsCredential(upstream) ? [] : credentialsOf(req.headers, req.url);
  const values = own.filter(({ slot }) => !keySlots.includes(slot)).map(({ value }) => value);
  return { provider: upstream.label, credential: JSON.stringify([keyId, ...new Set(values)]) };
}

/** The stand-ins of text that the provider stores, which later requests refer to by id and do not send again. */
export class Chains {
  constructor(
    private readonly vault: Vault,
    private readonly ttl: number,
  ) {}

  async load(owner: ChainOwner, { id, kind }: Reference): Promise<Mapping[]> {
    const records = await this.vault.read(keyOf(owner, id), this.ttl);
    const marked = kind === 'conversation' && (await this.vault.read(markOf(owner, id), this.ttl + YEAR)) !== undefined;
    if (records) return records.flatMap((record) => JSON.parse(record) as Mapping[]);
    // A conversation without a mark was made elsewhere, and holds none of our stand-ins.
    if (kind !== 'reply' && !marked) return [];
    throw new WardgateError(
      'conversation_not_found',
      'The stored response or conversation cannot be restored: it has expired here (vault.chain_ttl), was made with ' +
        'another credential, or did not pass through this gateway. Start anew, or send the history in the request.',
    );
  }

  async has(owner: ChainOwner, { id }: Reference): Promise<boolean> {
    return (await this.vault.read(keyOf(owner, id), this.ttl)) !== undefined;
  }

  async save(owner: ChainOwner, { id, kind }: Reference, mappings: readonly Mapping[]): Promise<void> {
    if (mappings.length === 0 && kind !== 'reply' && kind !== 'conversation') return;
    // An empty record only has to exist.
    const ifLength = mappings.length === 0 ? 0 : undefined;
    await this.vault.append(keyOf(owner, id), JSON.stringify(mappings), { ttl: this.ttl, ifLength });
  }

  /** Call it once the provider has accepted the owner's credential, or a wrong one could claim the conversation. */
  async mark(owner: ChainOwner, { id, kind }: Reference): Promise<void> {
    if (kind === 'conversation') await this.vault.append(markOf(owner, id), '', { ttl: this.ttl + YEAR, ifLength: 0 });
  }
}

function keyOf({ provider, credential }: ChainOwner, id: string): string {
  return `chain:1:${JSON.stringify([provider, credential, id])}`;
}

/** Outlives a conversation's stand-ins, so that an expired one is told from one that we never saw. */
function markOf({ provider }: ChainOwner, id: string): string {
  return `chain-mark:1:${JSON.stringify([provider, id])}`;
}
