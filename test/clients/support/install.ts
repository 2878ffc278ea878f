import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const CACHE = resolve(process.env.CLIENTS_CACHE ?? 'test/clients/.cache');
/** Holds the clients' own dependencies still. Move it on when a pin is raised. */
const RELEASED_BEFORE = '2026-12-25T00:00:00Z';

/** What LiteLLM's server needs of its `proxy` extra, which also brings a commercial package and a Rust front end. */
const LITELLM_SERVER = `alembic apscheduler backoff backports-zstd casbin==1.43.0 cryptography expression<6 fastapi
  fastapi-sso gunicorn httpx2 inquirerpy ldap3 litellm-proxy-extras==0.4.126.post2 mcp<3 meteorjson opentelemetry-sdk
  pyjwt pynacl python-multipart redis restrictedpython rich semver sqlalchemy<2.1 tomlkit tzdata uvicorn uvloop websockets<16`;

const PACKAGES = {
  uv: { registry: 'pip', pins: ['uv==0.13.15'] },
  aider: { registry: 'uv', pins: ['aider-chat==0.86.2'] },
  langchain: {
    registry: 'uv',
    pins: ['langchain==1.7.1', 'langchain-openai==1.8.11', 'langchain-text-splitters==1.2.0', 'numpy==2.4.6'],
  },
  llamaindex: {
    registry: 'uv',
    pins: ['llama-index-core==0.14.26', 'llama-index-llms-openai==0.9.1', 'llama-index-embeddings-openai==0.8.0'],
  },
  dspy: { registry: 'uv', pins: ['dspy==3.5.1'] },
  litellm: { registry: 'uv', pins: ['litellm==1.114.2', ...LITELLM_SERVER.split(/\s+/)] },
  codex: { registry: 'npm', pins: ['@openai/codex@0.177.3'] },
  gemini: { registry: 'npm', pins: ['@google/gemini-cli@0.72.0'] },
  opencode: { registry: 'npm', pins: ['opencode-ai@1.19.5'] },
} as const;

export type Package = keyof typeof PACKAGES;

const INSTALLERS = {
  async pip(folder: string, pins: readonly string[]) {
    await run('python3', ['-m', 'venv', folder]);
    await run(join(folder, 'bin/pip'), ['install', '--quiet', ...pins]);
  },
  async uv(folder: string, pins: readonly string[]) {
    const uv = join(await install('uv'), 'bin/uv');
    const options = ['--quiet', '--cache-dir', join(CACHE, 'uv-cache')];
    // aider supports no newer Python.
    await run(uv, ['venv', ...options, '--allow-existing', '--python', '>=3.11,<3.13', folder]);
    // Copies, because NLTK, which LlamaIndex uses, does not read hard-linked files.
    const layout = ['--link-mode', 'copy', '--compile-bytecode', '--python', folder];
    await run(uv, ['pip', 'install', ...options, ...layout, '--exclude-newer', RELEASED_BEFORE, ...pins]);
  },
  async npm(folder: string, pins: readonly string[]) {
    const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--before', RELEASED_BEFORE];
    await run('npm', ['install', '--prefix', folder, ...options, ...pins]);
  },
};

/** Installs a client into a folder of its own, unless these versions are there already, and gives the folder. */
export async function install(name: Package): Promise<string> {
  const { registry, pins } = PACKAGES[name];
  const folder = join(CACHE, name);
  const receipt = join(folder, 'installed.txt');
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === pins.join('\n')) return folder;

  if (existsSync(receipt)) rmSync(folder, { recursive: true });
  mkdirSync(folder, { recursive: true });
  // An empty receipt marks the folder as ours, so that an install that is cut short is begun again.
  writeFileSync(receipt, '');
  await INSTALLERS[registry](folder, pins);
  // This script only links the binary that suits the machine.
  if (name === 'opencode') await run(process.execPath, [join(folder, 'node_modules/opencode-ai/postinstall.mjs')]);
  writeFileSync(receipt, pins.join('\n'));
  return folder;
}
