import { join, resolve } from 'node:path';
import type { Package } from './install.js';
import type { Order } from './orders.js';
import type { Script } from './script.js';
import type { Command } from './workspace.js';

export const DUMMY_KEY = 'dummy';

/** One client's task, with the model's side of it. */
export interface Scenario {
  name: string;
  package: Package;
  /** `installed` is the package's folder, and `url` the gateway's. */
  command(installed: string, url: string): Command;
  script: Script;
  /** The files whose text the client sends to the model. */
  reads: string[];
  /** What is planted in the second run. */
  order: Order;
  /** What the client prints when the task is done. */
  answer: string;
  /** Whether the task is the edit. */
  edits?: boolean;
}

/** Runs a file of `programs/` in a framework's virtual environment. */
export function pythonProgram(file: string, ...args: string[]): Scenario['command'] {
  return (installed, url) => ({
    program: join(installed, 'bin/python'),
    args: [resolve('test/clients/programs', file), ...args],
    env: {
      OPENAI_API_KEY: DUMMY_KEY,
      OPENAI_API_BASE: `${url}/v1`,
      LANGSMITH_TRACING: 'false',
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      PYTHONDONTWRITEBYTECODE: '1',
    },
  });
}
