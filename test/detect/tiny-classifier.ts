import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// Just enough Protocol Buffers to write an ONNX file: fields are numbers, text or bytes.
const varint = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

type Field = [id: number, value: number | string | Buffer];

function message(...fields: Field[]): Buffer {
  return Buffer.concat(
    fields.map(([id, value]) =>
      typeof value === 'number'
        ? Buffer.from([...varint(id << 3), ...varint(value)])
        : Buffer.concat([
            Buffer.from([...varint((id << 3) | 2), ...varint(Buffer.byteLength(value))]),
            Buffer.from(value),
          ]),
    ),
  );
}

const FLOAT = 1;
const INT64 = 7;
const EXTERNAL = 1;
const INTEGER_ATTRIBUTE = 2;
const port = (name: string, type: number) => message([1, name], [2, message([1, message([1, type])])]);

/**
 * Writes a real ONNX classifier into `folder`. Each logit is the highest that any word of the text has for it in
 * `logitsByWord`; other words have `usual`. With `weightFile`, the weights are kept in that file beside the graph.
 */
export function writeTinyClassifier(
  folder: string,
  usual: number[],
  logitsByWord: Record<string, number[]> = {},
  weightFile?: string,
) {
  const words = ['[UNK]', '[CLS]', '[SEP]', ...Object.keys(logitsByWord)];
  const table = Float32Array.from(words.flatMap((word) => logitsByWord[word] ?? usual));
  const bytes = Buffer.from(table.buffer);
  const weights: Field[] = weightFile
    ? [
        [13, message([1, 'location'], [2, weightFile])],
        [14, EXTERNAL],
      ]
    : [[9, bytes]];
  const dropAxis = message([1, 'keepdims'], [3, 0], [20, INTEGER_ATTRIBUTE]);
  const graph = message(
    [1, message([1, 'table'], [1, 'input_ids'], [2, 'rows'], [4, 'Gather'])],
    [1, message([1, 'rows'], [1, 'axes'], [2, 'logits'], [4, 'ReduceMax'], [5, dropAxis])],
    [2, 'tiny'],
    [5, message([1, words.length], [1, usual.length], [2, FLOAT], [8, 'table'], ...weights)],
    [5, message([1, 1], [2, INT64], [7, 1], [8, 'axes'])],
    [11, port('input_ids', INT64)],
    [11, port('attention_mask', INT64)],
    [12, port('logits', FLOAT)],
  );
  const tokenizer = {
    truncation: { max_length: 8 },
    added_tokens: [],
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: { type: 'WordPiece', unk_token: '[UNK]', vocab: Object.fromEntries(words.map((word, id) => [word, id])) },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'model.onnx'), message([1, 8], [7, graph], [8, message([2, 18])]));
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  if (weightFile) writeFileSync(join(folder, weightFile), bytes);
  return folder;
}
