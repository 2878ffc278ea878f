import { readFile, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { Config } from '../config/load.js';
import { WardgateError } from '../errors.js';
import { type DecodedFile, decodeFile } from '../files/round-trip.js';
import type { Mapping } from '../mask/types.js';
import type { Contexts } from '../pipeline/contexts.js';
import { decodeTextFile, describeFileError, type EncodingFlag } from '../text-file.js';
import { encodingOption } from './encoding.js';

interface MaskFlags extends EncodingFlag {
  config?: string;
  context?: string;
  contextFile?: string;
  output?: string;
  preset?: string;
}

export function addMaskCommands(program: Command): void {
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('[file]', 'a text file; none, or -, reads standard input')
      .option('-o, --output <file>', 'write here (default: standard output)')
      .option('-c, --config <file>', 'the YAML configuration (default: wardgate.yaml, if there is one)')
      .addOption(encodingOption('input and output'));

  command('mask', 'swap secrets and personal data for stand-ins')
    .option('--preset <name>', 'default, healthcare, finance or technology')
    .option('--context <id>', 'add to this context, so that a value keeps its stand-in (default: a new one)')
    .option('--context-file <file>', "write the context's id here, for unmask to read")
    .action(mask);
  command('unmask', "put a context's real values back")
    .option('--context <id>', 'the id that mask printed')
    .addOption(new Option('--context-file <file>', 'the file that mask wrote the id to').conflicts('context'))
    .action(unmask);
}

async function mask(path: string | undefined, flags: MaskFlags): Promise<void> {
  const input = await readInput(path, flags);
  await withContexts(flags, async (contexts, { settings }) => {
    const { text, fields, id } = await contexts.mask(input.text, flags.context, { preset: flags.preset });
    // The id comes first: masked text is of no use without it, and an unmask further down the pipe is about to read it.
    if (flags.contextFile) await write(flags.contextFile, `${id}\n`);
    console.error(`Masked ${describe(fields)}. Context, kept for ${settings.cache_ttl} s after its last use: ${id}`);
    await writeOutput(input.encode(text), flags);
  });
}

async function unmask(path: string | undefined, flags: MaskFlags): Promise<void> {
  if (flags.context === undefined && flags.contextFile === undefined) {
    throw new WardgateError('invalid_input', 'Give the context that mask made, with --context or --context-file.');
  }
  // In a pipe, the context exists only once the input has ended.
  const input = await readInput(path, flags);
  const idFile = flags.contextFile ?? '';
  const id = flags.context ?? decodeTextFile(await read(idFile), idFile).trim();
  await withContexts(flags, async (contexts) => {
    const { text } = await contexts.restore(input.text, id);
    await writeOutput(input.encode(text), flags);
  });
}

async function withContexts(
  flags: MaskFlags,
  use: (contexts: Contexts, config: Config) => Promise<void>,
): Promise<void> {
  const { loadConfig } = await import('../config/load.js');
  const { Contexts } = await import('../pipeline/contexts.js');
  const { createMasker } = await import('../mask/masker.js');
  const { loadSecret } = await import('../vault/secret.js');
  const { openVault } = await import('../vault/vault.js');
  const config = loadConfig({ config: flags.config });
  const { settings, cacheDir } = config;
  const secret = await loadSecret({ configured: config.secret, cacheDir, shared: settings.vault.url !== undefined });
  const vault = await openVault({ settings: settings.vault, cacheDir, secret, onError: console.error });
  const masker = createMasker({ settings: settings.masking, secret });
  try {
    await use(new Contexts(masker, vault, settings.cache_ttl), config);
  } finally {
    await Promise.all([masker.close(), vault.close()]);
  }
}

function describe(fields: Mapping[]): string {
  const counts = new Map<string, number>();
  for (const { type } of fields) counts.set(type, (counts.get(type) ?? 0) + 1);
  return [...counts].map(([type, count]) => `${count} ${type}`).join(', ') || 'nothing';
}

async function readInput(path: string | undefined, flags: MaskFlags): Promise<DecodedFile> {
  if (path !== undefined && path !== '-') return decodeFile(await read(path), path, flags);
  if (path === undefined && process.stdin.isTTY) {
    throw new WardgateError('invalid_input', 'Name a file, or pipe some text in.');
  }
  return decodeFile(await buffer(process.stdin), 'standard input', flags);
}

function read(path: string): Promise<Buffer> {
  return readFile(path).catch((cause: unknown) => {
    throw new WardgateError('invalid_input', describeFileError(path, cause), { cause });
  });
}

/** A new file is for its owner alone, as it may hold real values or the id that gives them back. */
function write(path: string, data: string | Uint8Array): Promise<void> {
  return writeFile(path, data, { mode: 0o600 }).catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot write ${path} (${cause.code}). Check that its folder exists and can be written to.`;
    throw new WardgateError('invalid_input', message, { cause });
  });
}

function writeOutput(bytes: Uint8Array, { output }: MaskFlags): Promise<void> {
  if (output !== undefined && output !== '-') return write(output, bytes);
  return new Promise((resolve, reject) => {
    // A reader such as `head` may leave early, which is no failure.
    const finish = (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== 'EPIPE' ? reject(error) : resolve();
    process.stdout.once('error', finish).write(bytes, finish);
  });
}
