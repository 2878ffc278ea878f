import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, it } from 'vitest';
import { createCatalog } from '../../../src/detect/catalog.js';
import { loadTokenizer } from '../../../src/detect/named/tokenizer.js';
import { modelSettings } from '../../../src/detect/settings.js';
import { openDetector } from '../support.js';

// Written by training/convert/make_fixture.py. PARITY_MODEL names a folder that it wrote for another model.
const path = process.env.PARITY_MODEL ?? fileURLToPath(new URL('tiny-deberta', import.meta.url));
const cases = JSON.parse(readFileSync(join(path, 'expected.json'), 'utf8'));
const labels = ['benign', 'injection', 'jailbreak'].slice(0, cases[0].windows[0].length);
const named = { own: { path, labels } };
const TOLERANCE = 1e-4;

describe("tokens match Python transformers'", async () => {
  const tokenizer = await loadTokenizer(createCatalog(modelSettings.parse({ named }), '.').get('own'));

  it.each(cases)('for $name', ({ text, ids }) => {
    expect(tokenizer.tokenize(text).ids.join(' ')).toBe(ids);
  });
});

describe.each(['cpu', 'wasm'])("scores on %s match Python transformers'", (execution_provider) => {
  const { score, close } = openDetector({ named, execution_provider });
  afterAll(close);

  it.each(cases)('for $name', async ({ text, windows }) => {
    const chunks = await score(text, 'user', 'own');
    const found = chunks.flatMap(({ scores }) => labels.map((label) => scores[label.toUpperCase()]));
    expect(chunks).toHaveLength(windows.length);
    expect(Math.max(...windows.flat().map((share, at) => Math.abs(share - found[at])))).toBeLessThan(TOLERANCE);
    expect([chunks[0].start, chunks.at(-1).end]).toEqual([0, text.length]);
  });
});
