import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from './gateway.js';

const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const LOADERS = ['../../node_modules/tsx/dist/loader.mjs', './register-typescript.mjs'].flatMap((path) => [
  '--import',
  pathToFileURL(local(path)).href,
]);

/** Runs `wardgate` from source, as a process of its own that ends with the test. */
export function runWardgate(args, env = {}, cwd = undefined) {
  const child = spawn(process.execPath, [...LOADERS, local('../../src/cli/main.ts'), ...args], {
    cwd,
    env: { PATH: process.env.PATH, CACHE_DIR: temporaryFolder(), ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const run = { child, stdout: '', stderr: '', exit: once(child, 'close').then(([code]) => code) };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      run[name] += text;
    });
  }
  return run;
}
