import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { InferenceSession, TensorConstructor } from 'onnxruntime-web';
import type { ModelSettings } from './settings.js';
import { weightFilesOf } from './weight-files.js';

export type ExecutionProvider = ModelSettings['execution_provider'];

export interface OnnxModel {
  session: InferenceSession;
  Tensor: TensorConstructor;
  /** Set when the model runs somewhere slower than was asked for. */
  warning?: string;
}

// Each worker is one thread, so that the pool's size alone decides how many cores are used.
const OPTIONS = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 3 } as const;

// Not a literal, so that Wardgate compiles where this optional package is missing.
const NATIVE_PACKAGE: string = 'onnxruntime-node';

export async function openOnnx(path: string, provider: ExecutionProvider): Promise<OnnxModel> {
  if (provider === 'wasm') return openInWebAssembly(path);
  const native: typeof import('onnxruntime-web') | undefined = await import(NATIVE_PACKAGE).catch(() => undefined);
  if (!native) {
    const warning =
      'onnxruntime-node is not available, so models run in WebAssembly, several times slower. ' +
      'To mend it, run `npm install --ignore-scripts onnxruntime-node` where Wardgate is installed.';
    return { ...(await openInWebAssembly(path)), warning };
  }
  const openOn = async (name: ExecutionProvider): Promise<OnnxModel> => ({
    session: await native.InferenceSession.create(path, { ...OPTIONS, executionProviders: [name] }),
    Tensor: native.Tensor,
  });
  if (provider === 'cpu') return openOn('cpu');
  return openOn('cuda').catch(async () => ({
    ...(await openOn('cpu')),
    warning:
      "CUDA could not be started, so models run on the CPU. Install onnxruntime-node's CUDA libraries, " +
      'or set models.execution_provider to cpu.',
  }));
}

async function openInWebAssembly(path: string): Promise<OnnxModel> {
  const web = await import('onnxruntime-web');
  web.env.wasm.numThreads = 1;
  // WebAssembly cannot open files, so weights that are kept beside the graph must be handed over.
  const graph = await readFile(path);
  const handOver = async (name: string) => ({ path: name, data: await readFile(join(dirname(path), name)) });
  const present = weightFilesOf(graph).filter((name) => existsSync(join(dirname(path), name)));
  const externalData = await Promise.all(present.map(handOver));
  const session = await web.InferenceSession.create(graph, { ...OPTIONS, externalData });
  return { session, Tensor: web.Tensor };
}
