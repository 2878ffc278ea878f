import { Cluster, Command, type Redis } from 'ioredis';
import { createClient } from './redis-client.js';
import { explainFailure } from './redis-failures.js';
import { Replication } from './redis-replication.js';
import type { Script } from './redis-scripts.js';
import type { RedisAddress } from './redis-url.js';
import type { VaultOptions } from './types.js';

type Argument = string | number | Buffer;

/** Remembers its socket, because WAIT vouches only for the connection that it is sent on. */
class TracedCommand extends Command {
  socket: object | undefined;

  override toWritable(socket: object): string | Buffer {
    this.socket = socket;
    return super.toWritable(socket);
  }
}

/** Runs scripts on one server, on the primary that Sentinels name, or in a cluster. */
export class RedisConnection {
  readonly #address: RedisAddress;
  readonly #client: Redis | Cluster;
  readonly #replication: Replication | undefined;
  #connectionError: Error | undefined;
  readonly #waiting: (() => void)[] = [];

  constructor(address: RedisAddress, { settings, onError }: Pick<VaultOptions, 'settings' | 'onError'>) {
    const client = createClient(address, settings);
    this.#address = address;
    this.#client = client;
    client.on('ready', () => {
      this.#connectionError = undefined;
      this.#endAttempt();
    });
    client.on('close', () => this.#endAttempt());
    client.on('error', (error: Error & { lastNodeError?: Error }) => {
      this.#connectionError = error.lastNodeError ?? error;
      this.#endAttempt();
    });
    client.on('node error', (error: Error) => {
      if (!/Connection is closed/.test(error.message)) this.#connectionError = error;
    });

    const minReplicas = settings.min_replicas ?? (address.mode === 'plain' ? 0 : undefined);
    if (minReplicas === 0) return;
    this.#replication = new Replication({
      servers: (role) => (client instanceof Cluster ? client.nodes(role) : [client]),
      minReplicas,
      timeoutMs: settings.timeout * 1000,
      warn: onError,
    });
  }

  /** Resolves once the replicas have what the script wrote. Strings in the reply are Buffers. */
  async run<Reply>(script: Script, keys: string[], values: Argument[]): Promise<Reply> {
    const send = async (name: string, body: string): Promise<Reply> => {
      const command = new TracedCommand(name, [body, keys.length, ...keys, ...values]);
      const reply = await this.#client.sendCommand(command);
      await this.#replication?.confirm(command.socket);
      return reply as Reply;
    };
    try {
      if (this.#client.status !== 'ready') await this.#awaitConnection();
      const reply = await send('evalsha', script.sha).catch((error: unknown) => {
        if (!/NOSCRIPT/.test(String(error))) throw error;
        return send('eval', script.lua);
      });
      this.#connectionError = undefined;
      return reply;
    } catch (error) {
      throw explainFailure(error, this.#connectionError, this.#address);
    }
  }

  close(): void {
    this.#replication?.close();
    this.#client.disconnect();
  }

  /** A call waits for one attempt to connect. In the client's own queue, calls would pile up during an outage. */
  async #awaitConnection(): Promise<void> {
    await new Promise<void>((resolve) => this.#waiting.push(resolve));
    if (this.#client.status !== 'ready') throw new Error('not connected');
  }

  #endAttempt(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }
}
