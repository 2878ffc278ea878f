import { buffer } from 'node:stream/consumers';
import { type Zippable, zipSync } from 'fflate';
import { fromBufferPromise } from 'yauzl';
import { type Allowance, BROKEN, ENCRYPTED, OTHER_FORMAT, Unreadable } from '../unreadable.js';

export const CONTENT_TYPES = '[Content_Types].xml';

export interface ZipEntry {
  name: string;
  bytes: Buffer;
  /** Packing gained little, as with a JPEG, so it is not packed again. */
  isDense: boolean;
}

/** The entries of an Office package. Any other archive is refused before it is unpacked. */
export async function unzip(bytes: Buffer, allowance: Allowance): Promise<ZipEntry[]> {
  // With this check, a stream fails as soon as it passes the size that its entry states.
  const zip = await fromBufferPromise(bytes, { validateEntrySizes: true });
  const listed = [];
  for await (const entry of zip.eachEntry()) if (!entry.fileName.endsWith('/')) listed.push(entry);
  const names = new Set(listed.map(({ fileName }) => fileName.toLowerCase()));
  if (!names.has(CONTENT_TYPES.toLowerCase())) throw new Unreadable(OTHER_FORMAT);
  // Readers differ on which of two entries with one name counts.
  if (names.size < listed.length) throw new Unreadable(BROKEN);
  if (listed.some((entry) => entry.isEncrypted())) throw new Unreadable(ENCRYPTED);
  for (const { uncompressedSize } of listed) allowance.spend(uncompressedSize);

  const entries: ZipEntry[] = [];
  for (const entry of listed) {
    const isDense = entry.compressedSize > 0.9 * entry.uncompressedSize;
    entries.push({ name: entry.fileName, bytes: await buffer(await zip.openReadStreamPromise(entry)), isDense });
  }
  return entries;
}

/** The same entries give the same bytes, at any time and in any time zone. */
export function zip(entries: readonly ZipEntry[]): Uint8Array {
  const files: Zippable = Object.fromEntries(
    entries.map(({ name, bytes, isDense }) => [name, [bytes, { level: isDense ? 0 : 6 }]]),
  );
  return zipSync(files, { mtime: new Date(1980, 0, 1, 12) });
}
