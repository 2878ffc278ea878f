import { dirname } from 'node:path';
import { loadPyodide } from 'pyodide';
import { PYTHON_RUNTIME } from './python-runtime.js';
import type { ScriptTask } from './script.js';
import { serveTasks } from './timed-worker.js';

// Standard output is the report's.
const print = (line: string): void => void process.stderr.write(`${line}\n`);
const python = await loadPyodide({ stdout: print, stderr: print, stdin: () => null });
python.runPython(PYTHON_RUNTIME);
python.globals.get('set_environment')(JSON.stringify(process.env));
const perform = python.globals.get('perform') as (code: string, folder?: string, input?: string) => string;

const mounts = new Map<string, string>();

/** Lets a file import and read its neighbours. */
function mount(folder: string): string {
  let point = mounts.get(folder);
  if (!point) {
    point = `/plans/${mounts.size}`;
    python.mountNodeFS(point, folder);
    mounts.set(folder, point);
  }
  return point;
}

serveTasks(({ code, input }: ScriptTask) => {
  const answer = perform(JSON.stringify(code), 'file' in code ? mount(dirname(code.file)) : undefined, input);
  if (answer.startsWith('!')) throw new Error(answer.slice(1));
  return answer;
});
