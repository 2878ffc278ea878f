import { copyFile, link, mkdir, readFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { type CatalogEntry, conversionCommand } from '../detect/catalog.js';
import { weightFilesOf } from '../detect/weight-files.js';
import { WardgateError } from '../errors.js';
import { HubClient, type HubOptions } from './client.js';
import { type Download, download, matches, withRetries } from './download.js';
import { type Listing, type RemoteFile, Repository } from './repository.js';
import { changing, discard, install, readManifest, workFolder } from './store.js';

export interface PullPlan {
  page: string;
  commit: string;
  licence: string | undefined;
  bytes: number;
}

export interface PullOptions extends HubOptions, Pick<Download, 'onStart' | 'onBytes'> {
  /** Called before the first byte of the model is fetched. */
  onPlan(plan: PullPlan): void;
  retryMs?: number;
}

const COMPANIONS = ['tokenizer.json', 'tokenizer_config.json', 'config.json'];
const LEGAL_NOTICE = /^(LICEN[CS]E|NOTICE|USE_POLICY)(\.md|\.txt)?$/i;

/** Downloads and verifies a model, and only then installs it. `current`: it was installed and intact already. */
export async function pullModel(entry: CatalogEntry, options: PullOptions): Promise<'installed' | 'current'> {
  const { retryMs = 1000, onStart, onBytes } = options;
  const name = repositoryOf(entry);
  if (await isPinnedAndIntact(entry)) return 'current';

  const repository = new Repository(new HubClient(options), name);
  const listing = await withRetries(() => repository.listing(entry.revision ?? 'main'), retryMs);
  const { commit } = listing;
  const files: RemoteFile[] = [];
  const include = async (paths: string[]): Promise<void> => {
    for (const path of paths.filter((path) => listing.paths.includes(path))) {
      if (files.some((file) => file.path === path)) continue;
      files.push(await withRetries(() => repository.describe(commit, path), retryMs));
    }
  };
  await include(choosePaths(entry, listing));
  if ((await readManifest(entry))?.revision === commit && (await areIntact(entry, files))) {
    await include(await weightPaths(entry, entry.folder));
    if (await areIntact(entry, files)) return 'current';
  }

  const licence = entry.licence ?? listing.licence;
  await changing(entry, async () => {
    options.onPlan({ page: repository.page, commit, licence, bytes: files.reduce((sum, { size }) => sum + size, 0) });
    const partial = workFolder(entry, 'partial');
    const complete = join(partial, 'complete');
    await discard(complete);
    await mkdir(complete, { recursive: true });
    let done = 0;
    for (const file of files) {
      // Named by checksum, so that a part of one revision is never continued with another's bytes.
      const target = join(partial, file.checksum);
      const open = (offset: number) => repository.open(commit, file.path, offset);
      await download({ file, target, open, retryMs, onBytes, onStart: (bytes) => onStart(done + bytes) });
      const place = join(complete, file.path);
      await mkdir(dirname(place), { recursive: true });
      await link(target, place).catch(() => copyFile(target, place));
      done += file.size;
      // Only the graph knows what its weight files are called. This loop goes on to those that it adds.
      if (file.path === entry.file) await include(await weightPaths(entry, complete));
    }
    await install(entry, complete, { format: 1, repository: name, revision: commit, licence, files });
  });
  return 'installed';
}

function repositoryOf(entry: CatalogEntry): string {
  const { name, origin, repository } = entry;
  if (origin === 'folder' || !repository) {
    throw new WardgateError('invalid_input', `${name} is read from ${entry.folder}, so there is nothing to pull.`);
  }
  if (!entry.needsConversion) return repository;
  throw new WardgateError(
    'invalid_input',
    `${name} has no ONNX export, so it must be converted. It is gated: accept the ${entry.licence} on the hub page ` +
      `of ${repository}, set HF_TOKEN, and run this in Wardgate's clone:\n${conversionCommand(entry)}`,
  );
}

/** A pinned model can be verified without the network. */
async function isPinnedAndIntact(entry: CatalogEntry): Promise<boolean> {
  const { repository, revision, files = [] } = (await readManifest(entry)) ?? {};
  const same = repository === entry.repository && revision === entry.revision;
  const has = (wanted: string): boolean => files.some(({ path }) => path === wanted);
  if (!same || !has(entry.file) || !(await areIntact(entry, files))) return false;
  return (await weightPaths(entry, entry.folder)).every(has);
}

/** The files that the model's graph in `folder` keeps its weights in, as paths in the repository. */
async function weightPaths({ file }: CatalogEntry, folder: string): Promise<string[]> {
  return weightFilesOf(await readFile(join(folder, file))).map((name) => posix.join(posix.dirname(file), name));
}

async function areIntact({ folder }: CatalogEntry, files: RemoteFile[]): Promise<boolean> {
  return (await Promise.all(files.map((file) => matches(join(folder, file.path), file)))).every(Boolean);
}

/** The names are ours, not the hub's, so that no listing can steer a file out of the folder. */
function choosePaths(entry: CatalogEntry, { paths }: Listing): string[] {
  const { name, file, repository } = entry;
  const beside = (companion: string): string | undefined =>
    [posix.join(posix.dirname(file), companion), companion].find((path) => paths.includes(path));
  const others = paths.filter((path) => /^[\w./-]+\.onnx$/.test(path));
  const convert = `Convert the model, in Wardgate's clone:\n${conversionCommand(entry)}`;
  if (!paths.includes(file)) {
    const mend = others.length > 0 ? `Set models.named.${name}.file to one of: ${others.join(', ')}.` : convert;
    throw new WardgateError('download_failed', `${repository} has no ${file}. ${mend}`);
  }
  if (!beside('tokenizer.json')) {
    throw new WardgateError('download_failed', `${repository} has no tokenizer.json. ${convert}`);
  }
  return [
    ...COMPANIONS.flatMap((each) => beside(each) ?? []),
    ...paths.filter((path) => LEGAL_NOTICE.test(path)),
    file,
    // The usual names of weights beside a graph, so that the size that is announced counts them.
    `${file}_data`,
    `${file}.data`,
  ];
}
