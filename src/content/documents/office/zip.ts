import { buffer } from 'node:stream/consumers';
import { Inflate, type Zippable, zipSync } from 'fflate';
import { type Entry, fromBufferPromise } from 'yauzl';
import { type Allowance, BROKEN, ENCRYPTED, OTHER_FORMAT, Unreadable } from '../unreadable.js';

export const CONTENT_TYPES = '[Content_Types].xml';

const METHOD = { stored: 0, deflated: 8 };
/** This much inflates to 16 MB at most, before its size is checked. */
const INFLATED_AT_ONCE = 16 * 1024;

export interface ZipEntry {
  name: string;
  bytes: Buffer;
  /** Packing gained little, as with a JPEG, so it is not packed again. */
  isDense: boolean;
}

/** The entries of an Office package. Any other archive is refused before it is unpacked. */
export async function unzip(bytes: Buffer, allowance: Allowance): Promise<ZipEntry[]> {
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
    const packed = await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false }));
    entries.push({ name: entry.fileName, bytes: unpacked(packed, entry), isDense });
  }
  return entries;
}

/** Not with Node's zlib: to end a late thread while it is setting one of those up aborts the whole process. */
function unpacked(packed: Buffer, { compressionMethod, uncompressedSize }: Entry): Buffer {
  if (compressionMethod === METHOD.stored) return packed;
  if (compressionMethod !== METHOD.deflated) throw new Unreadable(BROKEN);
  const bytes = Buffer.alloc(uncompressedSize);
  let length = 0;
  const inflate = new Inflate((chunk) => {
    if (length + chunk.length > uncompressedSize) throw new Unreadable(BROKEN);
    bytes.set(chunk, length);
    length += chunk.length;
  });
  for (let at = 0; at < packed.length; at += INFLATED_AT_ONCE)
    inflate.push(packed.subarray(at, at + INFLATED_AT_ONCE), at + INFLATED_AT_ONCE >= packed.length);
  if (length < uncompressedSize) throw new Unreadable(BROKEN);
  return bytes;
}

/** The same entries give the same bytes, at any time and in any time zone. */
export function zip(entries: readonly ZipEntry[]): Uint8Array {
  const files: Zippable = Object.fromEntries(
    entries.map(({ name, bytes, isDense }) => [name, [bytes, { level: isDense ? 0 : 6 }]]),
  );
  return zipSync(files, { mtime: new Date(1980, 0, 1, 12) });
}
