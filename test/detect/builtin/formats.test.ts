import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { OVERRIDE, openDetector } from '../support.js';

const flat = (value) => [0, 1].map(() => ({ tokens: [32, 256], values: [value, value] }));
const logitOf = (score) => Math.log(score / (1 - score));

/** The bundled weights, with another model.json. */
function openWith(manifest) {
  const opened = openDetector((folder) => {
    const path = join(folder, 'own');
    mkdirSync(path);
    cpSync('models/builtin', path, { recursive: true });
    writeFileSync(join(path, 'model.json'), JSON.stringify({ window: 96, stride: 48, gate: flat(-30), ...manifest }));
    return { named: { builtin: { path } } };
  });
  onTestFinished(opened.close);
  return async (text) => logitOf(1 - (await opened.score(text))[0].scores.BENIGN);
}

const fitted = (weights) => ({
  format: 3,
  weights: [0, 1].map(() => ({ reader: 1, screen: 0, length: 0, intercept: 0, ...weights })),
});

it('a folder in format 2 keeps its bias, and its steeper fall under the default threshold', async () => {
  const question = 'When does the library open?';
  const raw = openWith(fitted({}));
  const format2 = openWith({ format: 2, bias: flat(1), secondLook: flat(0) });
  expect(await format2(OVERRIDE)).toBeCloseTo((await raw(OVERRIDE)) + 1, 3);
  expect(await format2(question)).toBeCloseTo(Math.log(4) + 3 * ((await raw(question)) + 1 - Math.log(4)), 3);
});

it("a folder in format 3 weighs the text's length", async () => {
  const logitFor = openWith(fitted({ reader: 0, length: -1, intercept: 2 }));
  expect(await logitFor('the '.repeat(96))).toBeCloseTo(1, 5);
});

it('a folder in an unknown format is refused, and the format named', async () => {
  await expect(openWith({ format: 9 })(OVERRIDE)).rejects.toThrow('its files are in format 9, not 2 or 3');
});
