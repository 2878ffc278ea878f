/** In Protocol Buffers, the key of a tensor's `external_data` entry that names a file, and the tag of its value. */
const LOCATION = Buffer.from('\x0a\x08location\x12', 'latin1');
const LEAVES_FOLDER = /^[/\\]|:|(?:^|[/\\])\.\.(?:[/\\]|$)/;

/**
 * The files that an ONNX graph keeps its weights in, relative to its own folder. As in onnxruntime, none may lie
 * outside that folder. A note in the model's metadata can look the same, so callers use only the names that exist.
 */
export function weightFilesOf(graph: Buffer): string[] {
  const names = new Set<string>();
  for (let at = graph.indexOf(LOCATION); at >= 0; at = graph.indexOf(LOCATION, at + 1)) {
    // The name's length takes a second byte from 128 on.
    const [low = 0, high = 0] = graph.subarray(at + LOCATION.length);
    const [length, lengthBytes] = low < 128 ? [low, 1] : [low - 128 + 128 * high, 2];
    const start = at + LOCATION.length + lengthBytes;
    names.add(graph.toString('utf8', start, start + length));
  }
  return [...names].filter((name) => name !== '' && !LEAVES_FOLDER.test(name));
}
