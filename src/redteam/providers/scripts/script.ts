import { workerFile } from '../../../worker-file.js';
import { TimedWorker } from './timed-worker.js';

/** Code from a plan. `role` decides the names that an expression sees. */
export type Code = { role: 'request' | 'response' | 'validate' } & (
  | { expression: string }
  | { file: string; name: string | undefined; source: string }
);

/** Without `input` the code is only loaded, which shows its mistakes. `input` and the result are JSON text. */
export interface ScriptTask {
  code: Code;
  input?: string;
}

export type Script = (...input: unknown[]) => Promise<unknown>;

// Python takes seconds to start, so the process has one.
const python = new TimedWorker<ScriptTask>('Python', workerFile('python-worker', import.meta.url));
const javascript = new TimedWorker<ScriptTask>('JavaScript', workerFile('javascript-worker', import.meta.url));

/** Loading may import modules, which takes longer than a call should. */
const LEAST_LOAD_SECONDS = 30;

/** Rejects where the code does not compile or lacks its function. Arguments reach it as data, never as source. */
export async function loadScript(code: Code, seconds: number): Promise<Script> {
  const worker = 'file' in code && !/\.py$/i.test(code.file) ? javascript : python;
  await worker.run({ code }, Math.max(seconds, LEAST_LOAD_SECONDS));
  return async (...input) => JSON.parse((await worker.run({ code, input: JSON.stringify(input) }, seconds)) as string);
}
