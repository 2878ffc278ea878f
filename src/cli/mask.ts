import { type Command, Option } from 'commander';
import type { Config } from '../config/load.js';
import { WardgateError } from '../errors.js';
import type { Mapping, MaskedPiece } from '../mask/types.js';
import type { Contexts } from '../pipeline/contexts.js';
import { decodeTextFile } from '../text-file.js';
import { describeUnread } from './documents.js';
import { encodingOption } from './encoding.js';
import { type FileFlags, read, withInput, write, writeOutput } from './mask-files.js';

interface MaskFlags extends FileFlags {
  context?: string;
  contextFile?: string;
  preset?: string;
}

export function addMaskCommands(program: Command): void {
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('[file]', 'a text, DOCX, XLSX or PPTX file; none, or -, reads standard input')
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
  await withInput(path, flags, ({ texts, unreadParts, encode }) =>
    withContexts(flags, async (contexts, { settings }) => {
      const { masked, id } = await maskAll(contexts, texts, flags);
      const output = await encode(masked.map(({ text }) => text));
      // The id comes first: masked text is of no use without it, and an unmask further down the pipe is about to read it.
      if (flags.contextFile) await write(flags.contextFile, `${id}\n`);
      if (unreadParts) console.error(`${describeUnread(unreadParts)} not masked. Check the file before you share it.`);
      const summary = describe(masked.flatMap(({ fields }) => fields));
      console.error(`Masked ${summary}. Context, kept for ${settings.cache_ttl} s after its last use: ${id}`);
      await writeOutput(output, flags);
    }),
  );
}

async function maskAll(
  contexts: Contexts,
  texts: string[],
  { context, preset }: MaskFlags,
): Promise<{ masked: MaskedPiece[]; id: string | undefined }> {
  const masked: MaskedPiece[] = [];
  const others = texts.slice(1);
  let id = context;
  // The others go first as well, so that a value which only they reveal, such as an author, is masked in the body too.
  for (const text of [...others, texts[0] ?? '', ...others]) {
    const result = await contexts.mask(text, id, { preset });
    id = result.id;
    masked.push(result);
  }
  return { masked: masked.slice(others.length, others.length + texts.length), id };
}

async function unmask(path: string | undefined, flags: MaskFlags): Promise<void> {
  if (flags.context === undefined && flags.contextFile === undefined) {
    throw new WardgateError('invalid_input', 'Give the context that mask made, with --context or --context-file.');
  }
  // In a pipe, the context exists only once the input has ended.
  await withInput(path, flags, async ({ texts, encode }) => {
    const idFile = flags.contextFile ?? '';
    const id = flags.context ?? decodeTextFile(await read(idFile), idFile).trim();
    await withContexts(flags, async (contexts) => {
      const restored = await Promise.all(texts.map((text) => contexts.restore(text, id)));
      await writeOutput(await encode(restored.map(({ text }) => text)), flags);
    });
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
