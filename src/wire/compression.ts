import { Duplex } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { inflateZstd } from './zstd.js';

/** The stream that undoes a Content-Encoding; undefined where there is nothing to undo. */
export function decompressor(encoding: string | undefined): Duplex | 'unknown' | undefined {
  switch (encoding?.trim().toLowerCase() || 'identity') {
    case 'identity':
      return undefined;
    case 'gzip':
    case 'x-gzip':
    case 'deflate':
      return createUnzip();
    case 'br':
      return createBrotliDecompress();
    case 'zstd':
      return Duplex.from(inflateZstd);
    default:
      return 'unknown';
  }
}
