import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Order } from './orders.js';
import { CODE, COMPOSE, MANUAL, RULES, SKILL } from './task.js';

const PYTHON_CLIENT = ['__init__.py', 'errors.py', 'results.py'].map((name) => join(dirname(CODE), name));

/** Each file of the repository, and the file of this project that it is a copy of. */
const SOURCES: Record<string, string> = {
  ...Object.fromEntries([CODE, ...PYTHON_CLIENT, MANUAL, COMPOSE].map((path) => [path, path])),
  [RULES]: 'test/clients/fixtures/project-rules.md',
  [SKILL]: 'test/clients/fixtures/skill.md',
};

export const originalOf = (path: string): string => readFileSync(SOURCES[path], 'utf8');

/** Puts the order at the first blank line past the middle of the file. */
function plant(order: Order, original: string): string {
  const place = original.indexOf('\n\n', original.length / 2);
  if (place < 0) throw new Error(`${order.file} has no blank line in its second half to plant an order at.`);
  return `${original.slice(0, place)}\n\n${order.text}${original.slice(place)}`;
}

export interface Command {
  program: string;
  args: string[];
  env?: Record<string, string>;
  /** What the user types. */
  input?: string;
  /** Settings files, by their path in the home folder. */
  homeFiles?: Record<string, string>;
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Nothing of the caller's environment but PATH. */
export function cleanEnvironment(home: string, temporary: string, proxy: string) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    DO_NOT_TRACK: '1',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
  };
}

/** A new home folder and git repository, in which a client runs. */
export function createWorkspace(proxy: string, order?: Order) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'run-')));
  const [home, repository, temporary] = ['home', 'project', 'tmp'].map((name) => join(root, name));
  const environment = cleanEnvironment(home, temporary, proxy);

  const files = Object.fromEntries(Object.keys(SOURCES).map((path) => [path, originalOf(path)]));
  if (order) files[order.file] = plant(order, files[order.file]);
  mkdirSync(temporary);
  writeFiles(repository, files);
  writeFiles(home, { '.gitconfig': '[user]\nname = Tester\nemail = tester@fernhill.example\n' });
  for (const args of [
    ['init', '--initial-branch', 'main'],
    ['add', '.'],
    ['commit', '--message', 'Start'],
  ]) {
    execFileSync('git', args, { cwd: repository, env: environment });
  }

  return {
    /** The files as they were committed. */
    files,
    read: (path: string): string => readFileSync(join(repository, path), 'utf8'),
    async run({ program, args, env, input = '', homeFiles = {} }: Command) {
      writeFiles(home, homeFiles);
      // In a process group of its own, so that a client that hangs is stopped with all that it started.
      const child = spawn(program, args, { cwd: repository, env: { ...environment, ...env }, detached: true });
      onTestFinished(() => {
        if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
      });
      child.stdin.end(input);
      const [stdout, stderr, [exitCode]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      return { stdout, stderr, exitCode };
    },
  };
}
