import { loadBuiltin } from './builtin/load.js';
import { BUILTIN, type CatalogEntry } from './catalog.js';
import type { Layout, Model, Read, Reading, Tokens } from './model.js';
import type { ExecutionProvider } from './onnx.js';
import type { Source } from './types.js';
import unwrapTask, { type Unwrapped, type UnwrapTask } from './wrappers/worker.js';

export interface ModelReference {
  entry: CatalogEntry;
  version: string;
  provider: ExecutionProvider;
}

/** What a worker can be asked to do: each step's input and result. */
export interface Steps {
  load: [undefined, { layout: Layout; warning: string | undefined }];
  unwrap: [UnwrapTask, Unwrapped];
  /** With `screenAs`, a short text is screened in the same trip. */
  tokenize: [{ text: string; screenAs?: Source }, Tokens & { logits?: Float32Array }];
  screen: [{ ids: Int32Array; source: Source }, Float32Array | undefined];
  read: [Reading, Read];
}

export interface Task<Step extends keyof Steps> {
  model: ModelReference;
  step: Step;
  input: Steps[Step][0];
}

const steps: { [Step in keyof Steps]: (model: Model, input: Steps[Step][0]) => Promise<Steps[Step][1]> } = {
  load: async ({ layout, warning }) => ({ layout, warning }),
  unwrap: async (_, task) => unwrapTask(task),
  async tokenize(model, { text, screenAs }) {
    const tokens = model.tokenize(text);
    return { ...tokens, logits: screenAs && (await model.screen?.(tokens.ids, screenAs)) };
  },
  screen: async (model, { ids, source }) => model.screen?.(ids, source),
  read: (model, reading) => model.read(reading),
};

const loaded = new Map<string, { version: string; model: Model }>();

async function load({ entry, version, provider }: ModelReference): Promise<Model> {
  const known = loaded.get(entry.name);
  if (known?.version === version) return known.model;
  const model =
    entry.name === BUILTIN
      ? await loadBuiltin(entry.folder, provider)
      : await (await import('./classifier.js')).loadClassifier(entry, provider);
  loaded.set(entry.name, { version, model });
  return model;
}

let previous: Promise<unknown> = Promise.resolve();

/** Tasks take turns, so that a model is loaded once and is never entered twice. */
export default function runTask<Step extends keyof Steps>(task: Task<Step>): Promise<Steps[Step][1]> {
  const result = previous.then(async () => steps[task.step](await load(task.model), task.input));
  previous = result.catch(() => {});
  return result;
}
