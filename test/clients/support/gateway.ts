import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Builds and starts `wardgate serve`, in an empty folder, so that it finds no settings but those asked for. */
export async function serve(
  upstream: string,
  configFile = process.env.CLIENTS_CONFIG,
  env = {},
): Promise<{ url: string; stop(): Promise<void> }> {
  if (!process.env.CLIENTS_GATEWAY) execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
  const command = resolve(process.env.CLIENTS_GATEWAY ?? 'dist/cli/main.js');
  if (!existsSync(command)) throw new Error(`${command} is missing. Set CLIENTS_GATEWAY to a build's cli/main.js.`);
  const config = configFile ? ['--config', resolve(configFile)] : [];
  const home = mkdtempSync(join(tmpdir(), 'gateway-'));
  const child = spawn(process.execPath, [command, 'serve', '--port', '0', '--upstream', upstream, ...config], {
    cwd: home,
    env: { HOME: home, ...env },
  });
  const closed = once(child, 'close');

  let log = '';
  const url = await new Promise<string>((listening, failed) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        log += text;
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\D/.exec(log)?.[1];
        if (address) listening(address);
      });
    }
    closed.then(() => failed(new Error(`The gateway did not start:\n${log}`)), failed);
  });
  return {
    url,
    async stop() {
      child.kill();
      await closed;
    },
  };
}
