import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { RedisAddress } from './redis-url.js';
import type { VaultSettings } from './settings.js';

const MAX_RECONNECT_DELAY_MS = 250;
/** A cluster's client tries a call 16 times. At this share of the time-out apart, it gives its reason in time. */
const RETRY_SHARE = 1 / 25;
const MAX_RETRY_DELAY_MS = 100;
const CLUSTER_MAP_REFRESH_MS = 10_000;

const reconnectDelay = (attempt: number): number => Math.min(attempt * 25, MAX_RECONNECT_DELAY_MS);

/** A client that connects in the background and never stops trying. */
export function createClient(address: RedisAddress, settings: VaultSettings): Redis | Cluster {
  const { hosts, db, username, password } = address;
  const timeoutMs = settings.timeout * 1000;
  const tls = address.tls ? tlsOptions(address) : undefined;
  const eachServer = {
    username,
    password,
    tls,
    protocol: 2,
    disableClientInfo: true,
    connectTimeout: 2 * timeoutMs,
    // Drops a connection that has gone silent, which TCP alone takes minutes to notice.
    socketTimeout: 2 * timeoutMs,
    disconnectTimeout: 100,
    maxLoadingRetryTime: MAX_RECONNECT_DELAY_MS,
  } satisfies RedisOptions;

  if (address.mode === 'cluster') {
    const retryDelay = Math.min(timeoutMs * RETRY_SHARE, MAX_RETRY_DELAY_MS);
    return new Cluster(hosts, {
      redisOptions: eachServer,
      clusterRetryStrategy: reconnectDelay,
      // The default swaps names for addresses, which certificates do not list, and gives up if any one name is unknown.
      dnsLookup: (host, callback) => callback(null, host),
      // The check would keep the client from asking a cluster that is down, and so from learning why.
      enableReadyCheck: false,
      retryDelayOnFailover: retryDelay,
      retryDelayOnClusterDown: retryDelay,
      retryDelayOnTryAgain: retryDelay,
      slotsRefreshTimeout: timeoutMs / 2,
      slotsRefreshInterval: CLUSTER_MAP_REFRESH_MS,
    });
  }

  const primary = {
    ...eachServer,
    db,
    retryStrategy: reconnectDelay,
    // A call fails with its connection, rather than wait for the next one.
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    // After a failover, connecting again leads to the new primary.
    reconnectOnError: (error) => /READONLY|replica instances/.test(error.message),
  } satisfies RedisOptions;
  const client = new Redis(
    address.mode === 'sentinel'
      ? {
          ...primary,
          sentinels: hosts,
          name: address.primaryName,
          sentinelUsername: settings.sentinel_username,
          sentinelPassword: settings.sentinel_password,
          sentinelTLS: tls,
          enableTLSForSentinelMode: address.tls,
          sentinelCommandTimeout: timeoutMs / 2,
          sentinelRetryStrategy: reconnectDelay,
          // A primary that is replaced while it still runs does not close its connections at once.
          failoverDetector: true,
          sentinelReconnectStrategy: () => 1000,
        }
      : { ...primary, ...hosts[0] },
  );
  client.on('error', (error: Error & { command?: { name: string } }) => {
    // The client would otherwise carry on in database 0.
    if (error.command?.name === 'select') client.disconnect(true);
  });
  return client;
}

function tlsOptions({ mode, hosts }: RedisAddress): ConnectionOptions {
  const [{ host }] = hosts;
  if (mode === 'plain') return { servername: isIP(host) ? undefined : host };
  return {
    // Managed services announce their nodes by address, under a certificate for the name in the URL.
    checkServerIdentity: (announced, certificate) =>
      hosts.some((seed) => !checkServerIdentity(seed.host, certificate))
        ? undefined
        : checkServerIdentity(announced, certificate),
  };
}
