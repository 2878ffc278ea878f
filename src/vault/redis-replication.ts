import type { Redis } from 'ioredis';
import { unavailable } from './failures.js';

const WATCH_INTERVAL_MS = 1000;
/** Replicas report every second. One that has been silent for longer than this is taken to be gone. */
const MAX_LAG_SECONDS = 3;
/** How many time-outs a primary that has lost its last replica is distrusted for. */
const DISTRUST_TIMEOUTS = 5;

interface ReplicationOptions {
  servers(role: 'master' | 'all'): Redis[];
  /** Undefined: one replica, for as long as the primary has any. */
  minReplicas: number | undefined;
  timeoutMs: number;
  warn(message: string): void;
}

/** What is known of a server during one term as a primary. */
interface Term {
  hasReplica: boolean;
  /** Until this time, the lack of a replica may mean that the replica has been promoted. */
  distrustedUntil: number;
  warned: boolean;
}

/** One connection to a server. */
interface Link {
  term?: Term;
  running?: Promise<unknown>;
  /** The confirmation that has not begun yet, which every new caller can share. */
  next?: Promise<void>;
}

/**
 * Redis answers before its replicas have a write, so a failover would lose records that requests already rely on.
 * This holds each answer back until a replica has caught up.
 */
export class Replication {
  readonly #options: ReplicationOptions;
  readonly #links = new WeakMap<object, Link>();
  /** By replication id, which outlasts a connection and changes when a server is promoted. */
  readonly #terms = new Map<string, Term>();
  readonly #watcher: NodeJS.Timeout | undefined;

  constructor(options: ReplicationOptions) {
    this.#options = options;
    if (options.minReplicas !== undefined) return;
    this.#watcher = setInterval(() => {
      for (const server of options.servers('master')) {
        // A failure here is reported by the next call, which meets it too.
        if (server.status === 'ready' || server.status === 'wait') this.#observe(server).catch(() => {});
      }
    }, WATCH_INTERVAL_MS).unref();
  }

  /** Resolves once enough replicas have all that was answered on `socket` so far. */
  async confirm(socket: object | undefined): Promise<void> {
    const server = this.#options.servers('all').find(({ stream }) => stream === socket);
    if (!server || !socket) throw unconfirmed();
    const link = this.#linkOf(socket);
    // WAIT holds up the whole connection, so one at a time serves all the calls that were answered before it.
    link.next ??= Promise.allSettled([link.running]).then(() => {
      link.running = link.next;
      link.next = undefined;
      return this.#wait(server, link);
    });
    await link.next;
    if (server.stream !== socket) throw unconfirmed();
  }

  close(): void {
    clearInterval(this.#watcher);
  }

  async #wait(server: Redis, link: Link): Promise<void> {
    const { minReplicas, timeoutMs } = this.#options;
    const needed = minReplicas ?? this.#replicasNeeded(link.term ?? (await this.#observe(server)));
    if (needed > 0 && (await server.wait(needed, Math.ceil(timeoutMs / 2))) < needed) throw unconfirmed();
  }

  #replicasNeeded(term: Term): number {
    if (term.hasReplica) return 1;
    if (performance.now() < term.distrustedUntil) throw unconfirmed();
    if (!term.warned) {
      this.#options.warn(
        'A Redis primary has no replica, so the vault goes on with a single copy of new records. Add a replica, ' +
          'or set vault.min_replicas: 1 to refuse requests instead, or 0 to accept this.',
      );
    }
    term.warned = true;
    return 0;
  }

  async #observe(server: Redis): Promise<Term> {
    const info = await server.info('replication');
    const id = /^master_replid:(\w+)/m.exec(info)?.[1] ?? '';
    const link = this.#linkOf(server.stream);
    if (/^role:slave/m.test(info)) {
      link.term = undefined;
      throw unconfirmed();
    }
    const lags = [...info.matchAll(/^slave\d+:.*state=online.*lag=(\d+)/gm)].map(([, lag]) => Number(lag));
    const hasReplica = lags.some((lag) => lag <= MAX_LAG_SECONDS);
    const term = this.#terms.get(id) ?? { hasReplica, distrustedUntil: 0, warned: false };
    if (term.hasReplica && !hasReplica) {
      term.distrustedUntil = performance.now() + DISTRUST_TIMEOUTS * this.#options.timeoutMs;
      term.warned = false;
    }
    term.hasReplica = hasReplica;
    this.#terms.set(id, term);
    link.term = term;
    return term;
  }

  #linkOf(socket: object): Link {
    const link = this.#links.get(socket) ?? {};
    this.#links.set(socket, link);
    return link;
  }
}

function unconfirmed(): Error {
  return unavailable(
    'too few Redis replicas confirmed the data. Unless a failover is under way, check them and vault.min_replicas.',
  );
}
