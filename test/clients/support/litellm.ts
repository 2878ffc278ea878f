import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { freePort } from '../../support/redis.js';
import { install } from './install.js';
import { cleanEnvironment } from './workspace.js';

/** The YAML block of the manual that opens with this comment. */
export function documented(name: string): string {
  const blocks = readFileSync('docs/litellm.md', 'utf8').split('```');
  const block = blocks.find((text) => text.startsWith(`yaml\n# ${name}\n`));
  if (!block) throw new Error(`docs/litellm.md has no block that opens with "# ${name}".`);
  return block.slice('yaml\n'.length);
}

/** Starts LiteLLM's server on loopback. `proxy` is the HTTP proxy that it is given for all other hosts. */
export async function startLitellm(config: object, proxy: string, env: Record<string, string>) {
  const program = join(await install('litellm'), 'bin/litellm');
  const home = mkdtempSync(join(tmpdir(), 'litellm-'));
  writeFileSync(join(home, 'litellm.yaml'), stringify(config));
  const port = await freePort();
  const args = ['--config', 'litellm.yaml', '--host', '127.0.0.1', '--port', `${port}`, '--telemetry', 'False'];
  const offline = { LITELLM_LOCAL_MODEL_COST_MAP: 'True', LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True' };
  const child = spawn(program, args, {
    cwd: home,
    env: { ...cleanEnvironment(home, home, proxy), ...offline, ...env },
  });
  const closed = once(child, 'close');
  process.once('exit', () => child.kill());

  let log = '';
  await new Promise<void>((listening, failed) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        log += text;
        if (text.includes('Uvicorn running on')) listening();
      });
    }
    closed.then(() => failed(new Error(`LiteLLM did not start:\n${log}`)), failed);
  });
  return {
    url: `http://127.0.0.1:${port}`,
    async stop() {
      child.kill();
      await closed;
    },
  };
}
