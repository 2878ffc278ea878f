export interface Host {
  host: string;
  port: number;
}

export type RedisAddress = {
  /** The server, the Sentinels, or some of the cluster's nodes. */
  hosts: [Host, ...Host[]];
  db: number;
  username: string;
  password: string;
  tls: boolean;
} & ({ mode: 'plain' | 'cluster' } | { mode: 'sentinel'; primaryName: string });

const SCHEME = /^(?:redis|valkey)(s?)(?:\+(sentinel|cluster))?:$/;
/** A URL has room for one host, so the list is taken out before the rest is parsed. */
const HOST_LIST = /^([^/]*\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/s;

const MODES = {
  plain: {
    port: 6379,
    path: /^(?:\/(?<db>\d{0,9}))?$/,
    form:
      'redis://:password@host:6379/0 (rediss:// for TLS; redis+sentinel:// or redis+cluster:// for several hosts), ' +
      'with no query and the password percent-encoded',
  },
  sentinel: {
    port: 26379,
    path: /^\/(?<name>[^/]+)(?:\/(?<db>\d{0,9}))?$/,
    form:
      "redis+sentinel://:password@host1:26379,host2:26379/NAME/0, where NAME is the Sentinels' name for the primary, " +
      'with no query and the password percent-encoded',
  },
  cluster: {
    port: 6379,
    path: /^(?:\/0?)?$/,
    form:
      'redis+cluster://:password@host1:6379,host2:6379, ' +
      'with no database number, no query and the password percent-encoded',
  },
};

/** Undefined for a malformed URL, because the URL parser's own error quotes its input, password included. */
export function parseRedisUrl(text: string): RedisAddress | undefined {
  const [, before = '', list = '', after = ''] = HOST_LIST.exec(text) ?? [];
  try {
    const urls = list.split(',').map((host) => new URL(before + host.trim() + after));
    const [url] = urls;
    const scheme = SCHEME.exec(url?.protocol ?? '');
    if (!url || !scheme || url.search || url.hash || urls.some(({ hostname }) => !hostname)) return undefined;
    const mode = modeOf(text);
    const path = MODES[mode].path.exec(url.pathname);
    if (!path || (mode === 'plain' && urls.length > 1)) return undefined;
    const hostOf = ({ hostname, port }: URL): Host => ({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || MODES[mode].port),
    });
    return {
      ...(mode === 'sentinel' ? { mode, primaryName: decodeURIComponent(path.groups?.name ?? '') } : { mode }),
      hosts: [hostOf(url), ...urls.slice(1).map(hostOf)],
      db: Number(path.groups?.db ?? 0),
      username: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      tls: scheme[1] === 's',
    };
  } catch {
    return undefined;
  }
}

/** What a malformed URL should look like, in the mode that it seems to ask for. */
export function expectedForm(text: string): string {
  return MODES[modeOf(text)].form;
}

function modeOf(text: string): RedisAddress['mode'] {
  if (/^[^:]*sentinel[^:]*:/i.test(text)) return 'sentinel';
  return /^[^:]*cluster[^:]*:/i.test(text) ? 'cluster' : 'plain';
}
