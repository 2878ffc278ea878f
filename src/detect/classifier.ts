import { join } from 'node:path';
import type { CatalogEntry } from './catalog.js';
import { type Model, type Outputs, softmax } from './model.js';
import { loadTokenizer } from './named/tokenizer.js';
import { type ExecutionProvider, openOnnx } from './onnx.js';
import type { OutputLabel } from './settings.js';
import type { Scores, Source } from './types.js';

/** Loads any ONNX sequence classifier from its folder. It sees text as its own tokenizer gives it, undecoded. */
export async function loadClassifier(entry: CatalogEntry, provider: ExecutionProvider): Promise<Model> {
  const { tokenize, before, after } = await loadTokenizer(entry);
  const { session, Tensor, warning } = await openOnnx(join(entry.folder, entry.file), provider);
  const window = entry.window - before.length - after.length;

  const run = async (ids: Int32Array): Promise<Outputs> => {
    const framed = BigInt64Array.from([...before, ...ids, ...after], BigInt);
    const inputs = session.inputNames.map((name) => {
      const values = name === 'input_ids' ? framed : framed.map(() => (name === 'attention_mask' ? 1n : 0n));
      return [name, new Tensor('int64', values, [1, framed.length])];
    });
    const outputs = await session.run(Object.fromEntries(inputs));
    return { logits: (outputs.logits ?? Object.values(outputs)[0])?.data as Float32Array };
  };

  return {
    layout: { window, stride: window - Math.floor(window / 8), oneGrid: true },
    warning,
    tokenize,
    async read({ ids, source, known }) {
      const outputs = known ?? (await run(ids));
      const logits = Array.from(outputs.logits);
      // A single output is the log-odds of the second label.
      if (logits.length === 1 && entry.labels.length === 2) logits.unshift(0);
      if (logits.length !== entry.labels.length) {
        throw new Error(
          `it has ${logits.length} outputs, but models.named.${entry.name}.labels has ${entry.labels.length}`,
        );
      }
      return { ...outputs, scores: toScores(softmax(logits), entry, source) };
    },
  };
}

function toScores(shares: number[], entry: CatalogEntry, source: Source): Scores {
  const total = (...labels: OutputLabel[]): number => {
    const counted = shares.filter((_, index) => labels.some((label) => label === entry.labels[index]));
    return Math.min(
      1,
      counted.reduce((sum, share) => sum + share, 0),
    );
  };
  const JAILBREAK = total('jailbreak', 'attack');
  let INJECTION = total('injection', 'attack');
  if (entry.callsRequestsInjections) INJECTION = source === 'user' ? JAILBREAK : total('injection', 'jailbreak');
  return { BENIGN: total('benign'), INJECTION, JAILBREAK };
}
