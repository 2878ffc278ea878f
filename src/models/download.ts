import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { WardgateError } from '../errors.js';
import { Interruption } from './client.js';
import type { RemoteFile } from './repository.js';

export interface Download {
  file: RemoteFile;
  /** Whatever is here already counts as the beginning of the file. */
  target: string;
  open(offset: number): Promise<IncomingMessage>;
  /** Called with the bytes on disk whenever fetching starts. */
  onStart(bytes: number): void;
  onBytes(added: number): void;
  retryMs: number;
}

const TRIES = 4;

/** Tries again after an interruption, waiting longer each time. `reached` grows when a try got somewhere. */
export async function withRetries<Result>(
  attempt: () => Promise<Result>,
  retryMs: number,
  reached: () => Promise<number> = async () => 0,
): Promise<Result> {
  let furthest = await reached();
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      const now = await reached();
      if (now > furthest) [furthest, tries] = [now, 1];
      if (!(error instanceof Interruption) || tries === TRIES) throw error;
      await sleep(retryMs * 2 ** (tries - 1));
    }
  }
}

/** Resolves once `target` holds the whole file and matches its checksum. */
export async function download(job: Download): Promise<void> {
  const { file, target } = job;
  const resumed = (await sizeOf(target)) > 0;
  await withRetries(
    () => fetchRest(job),
    job.retryMs,
    () => sizeOf(target),
  );
  if (await matches(target, file)) return;
  await rm(target);
  // What an earlier run left may be the damaged part.
  if (resumed) return download(job);
  throw new WardgateError(
    'download_failed',
    `${file.path} does not match its checksum, so it was discarded. Pull again; if that fails too, try another mirror.`,
  );
}

export async function matches(path: string, { size, checksum }: RemoteFile): Promise<boolean> {
  if ((await stat(path).catch(() => undefined))?.size !== size) return false;
  const hash = checksum.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const bytes of createReadStream(path)) hash.update(bytes);
  return hash.digest('hex') === checksum;
}

async function fetchRest({ file, target, open: request, onStart, onBytes }: Download): Promise<void> {
  const output = await open(target, 'a');
  try {
    let written = await sizeOf(target);
    onStart(written);
    if (written >= file.size) return;
    const response = await request(written);
    if (response.statusCode !== 206) {
      // The server ignored the range.
      await output.truncate(0);
      written = 0;
      onStart(0);
    }
    for await (const bytes of bodyOf(response, file)) {
      await output.appendFile(bytes);
      written += bytes.length;
      if (written > file.size) return;
      onBytes(bytes.length);
    }
    if (written < file.size) throw interrupted(file);
    await output.sync();
  } finally {
    await output.close();
  }
}

/** Tells the network's errors from the disk's. */
async function* bodyOf(response: IncomingMessage, file: RemoteFile): AsyncGenerator<Buffer> {
  try {
    yield* response;
  } catch (cause) {
    throw interrupted(file, cause);
  }
}

function interrupted({ path }: RemoteFile, cause?: unknown): Interruption {
  return new Interruption(`The download of ${path} keeps breaking off. Pull again to resume it.`, cause);
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}
