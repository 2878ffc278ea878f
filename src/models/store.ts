import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { CatalogEntry } from '../detect/catalog.js';
import { WardgateError } from '../errors.js';

const MANIFEST = 'wardgate-model.json';
const LOCK_RENEWAL_MS = 5000;
const LOCK_LIFE_MS = 30_000;

/** Where an installed model came from. training/convert/convert.py writes one too. */
const manifestSchema = z.object({
  format: z.literal(1),
  repository: z.string().optional(),
  revision: z.string().optional(),
  licence: z.string().optional(),
  files: z.array(z.object({ path: z.string(), size: z.number(), checksum: z.string() })).optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;

export async function readManifest({ folder }: CatalogEntry): Promise<Manifest | undefined> {
  try {
    return manifestSchema.parse(JSON.parse(await readFile(join(folder, MANIFEST), 'utf8')));
  } catch {
    // A model that was copied in by hand has none.
    return undefined;
  }
}

/** Beside the model's folder, so that a rename can move it into place, under a name that no model can have. */
export function workFolder({ folder }: CatalogEntry, purpose: 'partial' | 'old' | 'lock'): string {
  return join(dirname(folder), `.${basename(folder)}.${purpose}`);
}

/** Puts a complete folder in the model's place. A reader finds the old model, none or the new one, never a mix. */
export async function install(entry: CatalogEntry, complete: string, manifest: Manifest): Promise<void> {
  await writeFile(join(complete, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  await setAside(entry);
  await rename(complete, entry.folder);
  await Promise.all([discard(workFolder(entry, 'old')), discard(workFolder(entry, 'partial'))]);
}

/** Deletes the model and any unfinished download of it. False when there was neither. */
export async function uninstall(entry: CatalogEntry): Promise<boolean> {
  if (entry.origin !== 'hub') {
    const reason = entry.origin === 'bundled' ? 'is part of Wardgate' : `is in your own folder, ${entry.folder}`;
    throw new WardgateError('invalid_input', `${entry.name} ${reason}. Only downloaded models can be removed.`);
  }
  return changing(entry, async () => {
    const found = existsSync(entry.folder) || existsSync(workFolder(entry, 'partial'));
    await setAside(entry);
    await Promise.all([discard(workFolder(entry, 'old')), discard(workFolder(entry, 'partial'))]);
    return found;
  });
}

/** Runs a change to the model's files while no other process does, and explains the disk's errors. */
export async function changing<Result>(entry: CatalogEntry, change: () => Promise<Result>): Promise<Result> {
  const lock = workFolder(entry, 'lock');
  try {
    await mkdir(dirname(lock), { recursive: true });
    await takeLock(lock, entry.name);
    const renewal = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), LOCK_RENEWAL_MS);
    return await change().finally(() => {
      clearInterval(renewal);
      return discard(lock);
    });
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (!syscall) throw cause;
    const mend = code === 'ENOSPC' ? 'Free some space' : 'Check its owner and mode';
    const message = `Cannot write to ${dirname(lock)} (${code}). ${mend}, or set CACHE_DIR to another folder.`;
    throw new WardgateError('download_failed', message, { cause });
  }
}

async function takeLock(lock: string, name: string): Promise<void> {
  if (await isAbandoned(lock)) await discard(lock);
  await writeFile(lock, `${process.pid} ${hostname()}`, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
    throw new WardgateError('download_failed', `Another process is changing ${name}. Try again when it has finished.`);
  });
}

/** Its holder has ended or, as it may be on another machine that shares the folder, has stopped renewing it. */
async function isAbandoned(lock: string): Promise<boolean> {
  const found = await Promise.all([stat(lock), readFile(lock, 'utf8')]).catch(() => undefined);
  if (!found) return false;
  const [pid, host] = found[1].split(' ');
  try {
    if (host === hostname()) process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  return Date.now() - found[0].mtimeMs > LOCK_LIFE_MS;
}

async function setAside(entry: CatalogEntry): Promise<void> {
  await discard(workFolder(entry, 'old'));
  if (existsSync(entry.folder)) await rename(entry.folder, workFolder(entry, 'old'));
}

export function discard(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
