import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import type { ScriptTask } from './script.js';
import { serveTasks } from './timed-worker.js';

serveTasks(async ({ code, input }: ScriptTask) => {
  if (!('file' in code)) throw new Error('JavaScript must be in a file.');
  const version = createHash('sha256').update(code.source).digest('hex');
  const module = await import(`${pathToFileURL(code.file).href}?${version}`);
  const transform: unknown = code.name ? (module[code.name] ?? module.default?.[code.name]) : module.default;
  if (typeof transform !== 'function') {
    throw new Error(code.name ? `The file exports no function ${code.name}.` : 'The default export is not a function.');
  }
  if (input === undefined) return undefined;
  const result = JSON.stringify(await transform(...JSON.parse(input)));
  if (result === undefined) throw new Error('The function returned nothing.');
  return result;
});
