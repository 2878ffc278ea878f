import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Config } from '../config/load.js';
import { type CatalogEntry, createCatalog } from '../detect/catalog.js';
import { WardgateError } from '../errors.js';
import { formatTable } from '../evaluation/terminal.js';
import { formatBytes, type Progress, startProgress } from './progress.js';
import { CONFIG_HELP } from './scoring.js';

interface ModelFlags {
  config?: string;
  json?: boolean;
}

export function addModelsCommand(program: Command): void {
  const models = program.command('models').description('list, download and remove detection models');
  const add = (usage: string, description: string): Command =>
    models.command(usage).description(description).option('-c, --config <file>', CONFIG_HELP);
  add('list', 'show each model and whether it is installed').option('--json', 'print JSON').action(list);
  add('pull <names...>', 'download and verify models; honours HF_TOKEN, HF_ENDPOINT and HTTPS_PROXY').action(pull);
  add('remove <names...>', 'delete downloaded models').action(remove);
}

async function openCatalog(flags: ModelFlags): Promise<{ config: Config; catalog: Map<string, CatalogEntry> }> {
  const { loadConfig } = await import('../config/load.js');
  const config = loadConfig({ config: flags.config });
  return { config, catalog: createCatalog(config.settings.models, config.cacheDir) };
}

function choose(names: string[], catalog: Map<string, CatalogEntry>): CatalogEntry[] {
  return names.map((name) => {
    const entry = catalog.get(name);
    if (entry) return entry;
    const repository = name.includes('/') ? name : 'owner/name';
    throw new WardgateError(
      'unknown_model',
      `There is no model ${name}. Use one of ${[...catalog.keys()].join(', ')}, or name another in the configuration:\n` +
        `models: { named: { mine: { repository: ${repository}, labels: [benign, attack] } } }`,
    );
  });
}

/** Most of the weights may lie beside the ONNX file, as external data. */
function sizeOfWeights(path: string): number | undefined {
  if (!existsSync(path)) return undefined;
  const parts = [path, `${path}_data`, `${path}.data`];
  return parts.reduce((sum, part) => sum + (statSync(part, { throwIfNoEntry: false })?.size ?? 0), 0);
}

async function list(flags: ModelFlags): Promise<void> {
  const { readManifest, workFolder } = await import('../models/store.js');
  const { config, catalog } = await openCatalog(flags);
  const { guard } = config.settings;
  const describe = async (entry: CatalogEntry) => {
    const bytes = sizeOfWeights(join(entry.folder, entry.file));
    const manifest = await readManifest(entry);
    const { name, origin, repository, revision, folder } = entry;
    const isOutdated = Boolean(
      origin === 'hub' &&
        manifest?.files &&
        (manifest.repository !== repository || (revision?.length === 40 && manifest.revision !== revision)),
    );
    const absent = existsSync(workFolder(entry, 'partial')) ? 'incomplete' : 'not installed';
    return {
      name,
      default: name === guard.model,
      status: bytes === undefined ? absent : isOutdated ? 'outdated' : 'installed',
      bytes,
      threshold: entry.threshold ?? guard.threshold,
      licence: entry.licence ?? manifest?.licence,
      repository: manifest?.repository ?? repository,
      revision: manifest?.revision ?? revision,
      origin,
      folder,
    };
  };
  const models = await Promise.all([...catalog.values()].map(describe));
  if (flags.json) return console.log(JSON.stringify(models));
  const rows = models.map(({ name, status, bytes, threshold, licence, repository, revision, origin, ...model }) => [
    model.default ? `${name} (default)` : name,
    status,
    bytes === undefined ? '-' : formatBytes(bytes),
    String(threshold),
    licence ?? '-',
    { bundled: 'bundled', folder: model.folder, hub: `${repository}@${revision?.slice(0, 8) ?? 'main'}` }[origin],
  ]);
  console.log(formatTable([['NAME', 'STATUS', 'SIZE', 'THRESHOLD', 'LICENCE', 'FROM'], ...rows]));
}

async function pull(names: string[], flags: ModelFlags): Promise<void> {
  const { readEnvironment } = await import('../config/variables.js');
  const { pullModel } = await import('../models/pull.js');
  const { config, catalog } = await openCatalog(flags);
  for (const entry of choose(names, catalog)) {
    if (entry.origin === 'bundled') {
      console.log(`${entry.name} is part of Wardgate, and needs no download.`);
      continue;
    }
    let progress: Progress | undefined;
    const outcome = await pullModel(entry, {
      env: readEnvironment(),
      extraCa: config.extraCa,
      onPlan({ page, commit, licence, bytes }) {
        const unpinned = entry.revision === commit ? '' : ` (pin it with models.named.${entry.name}.revision)`;
        console.log(`Pulling ${entry.name}, ${formatBytes(bytes)}, from ${page}\nRevision: ${commit}${unpinned}`);
        console.log(`Licence: ${licence ?? 'not stated'}. Read the terms on that page before you use the model.`);
        progress = startProgress({ label: entry.name, total: bytes, unit: 'bytes' });
      },
      onStart: (bytes) => progress?.moveTo(bytes),
      onBytes: (bytes) => progress?.advance(bytes),
    }).finally(() => progress?.stop());
    const state = outcome === 'current' ? 'is already installed' : 'is installed';
    console.log(`${entry.name} ${state} in ${entry.folder}. Its checksums match.`);
  }
}

async function remove(names: string[], flags: ModelFlags): Promise<void> {
  const { uninstall } = await import('../models/store.js');
  for (const entry of choose(names, (await openCatalog(flags)).catalog)) {
    console.log((await uninstall(entry)) ? `Removed ${entry.name}.` : `${entry.name} was not installed.`);
  }
}
