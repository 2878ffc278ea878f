/** A short array comes from Node's pool, which is several times quicker than to allocate one. */
export function zeroedBytes(length: number): Uint8Array {
  return Buffer.allocUnsafe(length).fill(0);
}
