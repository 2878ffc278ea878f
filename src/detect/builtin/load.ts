import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { reveal } from '../disguises/reveal.js';
import { type Model, type Outputs, softmax } from '../model.js';
import { type ExecutionProvider, type OnnxModel, openOnnx } from '../onnx.js';
import type { Scores, Source } from '../types.js';
import { type Calibration, type FittedManifest, fittedCalibration, sourceIndex } from './calibration.js';
import { type Format2Manifest, format2Calibration } from './format-2.js';
import { Tokenizer } from './tokenizer.js';
import { END, START, Vocabulary } from './vocabulary.js';

/** model.json, which training/detector/export.py writes. */
type Manifest = { window: number; stride: number } & (FittedManifest | Format2Manifest);

export async function loadBuiltin(folder: string, asked: ExecutionProvider): Promise<Model> {
  const readJson = async (name: string) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const manifest: Manifest = await readJson('model.json');
  const { gate, score } = calibrationOf(manifest);
  const tokenizer = new Tokenizer(new Vocabulary(await readJson('vocabulary.json')));
  // Its int8 operators have no CUDA kernels.
  const provider = asked === 'cuda' ? 'cpu' : asked;
  const student = await openOnnx(join(folder, 'student.onnx'), provider);
  const encoder = await openOnnx(join(folder, 'encoder.onnx'), provider);
  const { window, stride } = manifest;

  return {
    layout: {
      window,
      stride,
      gate: { user: gate[0], tool: gate[1], document: gate[1] },
      oneGrid: manifest.format === 2,
      isFormat2: manifest.format === 2,
    },
    warning: encoder.warning,
    tokenize(text) {
      const revealed = reveal(text);
      const { ids, starts } = tokenizer.tokenize(revealed.text);
      for (let index = 0; index < starts.length; index++) starts[index] = revealed.originOf(starts[index] as number);
      return { ids, starts };
    },
    screen: async (ids, source) => (ids.length === 0 ? new Float32Array() : (await run(student, ids, source)).logits),
    async read(reading) {
      const readIds = async (ids: Int32Array): Promise<Outputs> => {
        const { logits, tokens } = await run(encoder, Int32Array.of(START, ...ids, END), reading.source);
        return { logits, tokenLogits: tokens?.slice(1, -1) };
      };
      const outputs = reading.known ?? (await readIds(reading.ids));
      const [logit = Number.NaN, ...kinds] = outputs.logits;
      const attack = await score(logit, reading, async (ids) => (await readIds(ids)).logits[0] ?? Number.NaN);
      return { ...outputs, scores: toScores(attack, softmax(kinds)) };
    },
  };
}

function calibrationOf(manifest: Manifest): Calibration {
  const format: unknown = manifest.format;
  if (manifest.format === 3) return fittedCalibration(manifest);
  if (manifest.format === 2) return format2Calibration(manifest);
  throw new Error(`its files are in format ${format}, not 2 or 3`);
}

async function run(
  { session, Tensor }: OnnxModel,
  ids: Int32Array,
  source: Source,
): Promise<{ logits: Float32Array; tokens?: Float32Array }> {
  const { logits, tokens } = await session.run({
    ids: new Tensor('int32', ids, [1, ids.length]),
    source: new Tensor('int32', [sourceIndex({ source })], [1]),
  });
  return { logits: logits?.data as Float32Array, tokens: tokens?.data as Float32Array | undefined };
}

/** The likelier label gets the whole attack score, so that doubt about the kind never lets an attack through. */
function toScores(attack: number, [override = 0, planted = 0, persona = 0]: number[]): Scores {
  const injection = override + planted;
  const jailbreak = override + persona;
  const likelier = Math.max(injection, jailbreak);
  return { BENIGN: 1 - attack, INJECTION: attack * (injection / likelier), JAILBREAK: attack * (jailbreak / likelier) };
}
