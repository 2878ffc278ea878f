import { WardgateError } from '../errors.js';
import { unavailable } from './failures.js';
import { foreignMark } from './keyring.js';
import type { RedisAddress } from './redis-url.js';

/** A server's error can echo a command's arguments, the password among them, so it is matched and never quoted. */
const REASONS: [RegExp, string][] = [
  [
    /unknown command .sentinel/i,
    'vault.url names a server that is not a Sentinel. List the Sentinels, usually on port 26379, or use redis://.',
  ],
  [
    /unknown command .(eval|select|cluster)/i,
    'vault.url names a Sentinel, or a server without scripts. For Sentinels, write redis+sentinel://HOSTS/NAME.',
  ],
  [/unknown command .wait/i, 'Redis does not offer WAIT. Set vault.min_replicas to 0.'],
  [/cluster support disabled/, 'Redis is not in cluster mode. Begin vault.url with redis://, without +cluster.'],
  [/No such master|invalid reply: null/, 'the Sentinels know no primary by the name in vault.url. Check the name.'],
  [
    /sentinels are unreachable.*(WRONGPASS|NOAUTH|invalid password)/,
    'a Sentinel refused the login. Check vault.sentinel_username and vault.sentinel_password.',
  ],
  [/WRONGPASS|NOAUTH|invalid password/, 'Redis refused the login. Check the user and password in vault.url.'],
  [/\bOOM\b/, 'Redis is full. Raise its maxmemory, or wait for entries to expire.'],
  [/NOPERM|\bACL\b|can't (run|access)/, 'the Redis user lacks a permission. docs/vault.md lists those it needs.'],
  [
    /READONLY|MASTERDOWN|replica instances|UNBLOCKED/,
    'Redis is a read-only replica. Unless a failover is under way, point vault.url at the primary.',
  ],
  [/MISCONF/, 'Redis cannot write to its disk. Check its free space.'],
  [/NOREPLICAS/, 'Redis has fewer replicas than its min-replicas-to-write.'],
  [/LOADING/, 'Redis is still loading its data.'],
  [
    /Too many Cluster redirections|CLUSTERDOWN/,
    'a part of the Redis cluster is down. Unless a failover is under way, check that every node can be reached.',
  ],
  [
    /CROSSSLOT|MOVED|cluster mode/,
    'Redis is in cluster mode. Begin vault.url with redis+cluster:// (rediss+cluster:// for TLS), and name no database.',
  ],
  [/DB index/, 'Redis has no database with the number in vault.url. For a cluster, write redis+cluster://HOSTS.'],
  [/certificate/i, "Redis's TLS certificate is not trusted. Check its host name, or set NODE_EXTRA_CA_CERTS."],
];

/** The error to show for a failed call. `connectionError` is the last one that the client reported on its own. */
export function explainFailure(error: unknown, connectionError: Error | undefined, address: RedisAddress): Error {
  if (error instanceof WardgateError) return error;
  const mark = /FOREIGNMARK (.*)/.exec(String(error))?.[1];
  if (mark !== undefined) return foreignMark(mark);
  const isReply = error instanceof Error && error.name === 'ReplyError';
  const evidence = isReply ? `${error}` : `${error} ${connectionError}`;
  const known = REASONS.find(([pattern]) => pattern.test(evidence));
  if (known) return unavailable(known[1]);
  if (isReply) return unavailable('Redis refused a command. Its INFO errorstats tells why.');
  const code = connectionError && 'code' in connectionError ? connectionError.code : 'no connection';
  const subject = /sentinels are unreachable/.test(evidence) ? 'no Sentinel can' : 'Redis cannot';
  // While it looks for Sentinels or nodes, the client does not pass on why a connection closed.
  const tls = address.tls
    ? 'The server must speak TLS, with a certificate for a host in vault.url from an authority that Node.js or ' +
      'NODE_EXTRA_CA_CERTS lists.'
    : 'If the server needs TLS, write rediss in place of redis.';
  return unavailable(`${subject} be reached (${code}). Check the server and vault.url. ${tls}`);
}
