import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

/** A server in a process of its own, on loopback. Its figures come from /proc, so the benches need Linux. */
export interface Server {
  url: string;
  child: ChildProcess;
  /** From the start of the process to its first 200. */
  readySeconds: number;
  cpuSeconds(): number;
  /** The processor time of its main thread alone. */
  mainThreadMs(): number;
  megabytes(field?: 'VmRSS' | 'VmHWM'): number;
  /** The part of that which is the embedded vault's file. */
  vaultMegabytes(): number;
  stop(): Promise<void>;
}

export const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'wardgate-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Every server logs to a file, as it would in production. */
export async function startServer(args: (port: number) => string[], readyPath: string, env = {}): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const log = openSync(join(scratch, `${port}.log`), 'w');
  const start = performance.now();
  const child = spawn(process.execPath, args(port), {
    stdio: ['ignore', log, 'inherit'],
    env: { PATH: process.env.PATH, ...env },
  });
  closeSync(log);
  process.on('exit', () => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  while (
    !(await fetch(url + readyPath).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null || performance.now() - start > 60_000)
      throw new Error(`${args(port).join(' ')} did not start.`);
    await sleep(25);
  }
  const proc = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  return {
    url,
    child,
    readySeconds: (performance.now() - start) / 1000,
    cpuSeconds() {
      const [user, system] = proc('stat')
        .replace(/^.*\) /, '')
        .split(' ')
        .slice(11);
      return (Number(user) + Number(system)) / 100;
    },
    mainThreadMs: () => Number.parseInt(proc(`task/${child.pid}/schedstat`), 10) / 1e6,
    megabytes: (field = 'VmRSS') => (Number(proc('status').match(new RegExp(`${field}:\\s+(\\d+)`))?.[1]) * 1024) / 1e6,
    vaultMegabytes() {
      const sizes = [...proc('smaps').matchAll(/\.mdb\n(?:.*\n)*?Rss:\s+(\d+)/g)].map(([, size]) => Number(size));
      return (sizes.reduce((sum, size) => sum + size, 0) * 1024) / 1e6;
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export function startUpstream(): Promise<Server> {
  return startServer((port) => ['--import', 'tsx', beside('upstream.ts'), `${port}`], '/ready');
}

/** The built gateway. NODE_FLAGS can add a profiler. */
export function startWardgate(upstream: Server, settings: object = {}): Promise<Server> {
  const folder = mkdtempSync(join(scratch, 'gateway-'));
  const config = join(folder, 'wardgate.yaml');
  writeFileSync(config, JSON.stringify({ ...settings, cache_dir: folder }));
  const command = [
    ...(process.env.NODE_FLAGS?.split(' ') ?? []),
    beside('../../dist/cli/main.js'),
    'serve',
    '--config',
    config,
  ];
  return startServer((port) => [...command, '--port', `${port}`, '--upstream', upstream.url], '/health');
}
