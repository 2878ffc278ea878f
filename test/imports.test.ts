import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';

// Lints a made-up source tree, in which every folder imports every other, under the project's own Biome settings.

const folders = readdirSync('src', { withFileTypes: true }).flatMap((entry) =>
  entry.isDirectory() ? [entry.name] : [],
);
const pairs = folders.flatMap((from) => folders.filter((to) => to !== from).map((to) => [from, to]));
const rows = readFileSync('docs/architecture.md', 'utf8')
  .split('\n')
  .flatMap((line) => /^\| (\d+) \| `(\w+)\/`/.exec(line)?.slice(1).join(' ') ?? []);
const levelOf = new Map(rows.map((row) => [row.split(' ')[1], Number.parseInt(row, 10)]));
const root = mkdtempSync(join(tmpdir(), 'wardgate-imports-'));
let refusals;

beforeAll(() => {
  const files = {
    '.gitignore': readFileSync('.gitignore'),
    '.ci/imports.json': readFileSync('.ci/imports.json'),
    'biome.json': readFileSync('biome.json'),
    'package.json': '{}',
    'src/pipeline/dynamic.ts': "await import('../proxy/target.js');",
    'src/pipeline/web.ts': "import 'express';",
    'src/wire/first.ts': "import './second.js';",
    'src/wire/second.ts': "import './first.js';",
  };
  for (const [from, to] of pairs) files[`src/${from}/to-${to}.ts`] = `import type { A } from '../${to}/target.js';`;
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const flags = ['lint', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(resolve('node_modules/.bin/biome'), flags, { cwd: root, encoding: 'utf8' });
  const found = stdout.matchAll(
    /^::error title=lint\/\w+\/(noRestrictedImports|noImportCycles),file=.*?(src\/[^,]+)/gm,
  );
  refusals = new Set(Array.from(found, (match) => match[2]));
});
afterAll(() => rmSync(root, { recursive: true }));

test('every folder has a level in the architecture page', () => {
  expect(folders.filter((folder) => !levelOf.has(folder))).toEqual([]);
});

test('the linter refuses every import that does not run down the table, types included', () => {
  const upward = pairs.filter(([from, to]) => levelOf.get(to) <= levelOf.get(from));
  expect(upward.filter(([from, to]) => !refusals.has(`src/${from}/to-${to}.ts`))).toEqual([]);
  expect(refusals).not.toContain('src/proxy/to-pipeline.ts');
});

test.each(['pipeline/dynamic', 'pipeline/web', 'wire/first'])('the linter refuses src/%s.ts', (name) => {
  expect(refusals).toContain(`src/${name}.ts`);
});
