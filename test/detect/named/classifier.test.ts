import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openDetector } from '../support.js';
import { writeTinyClassifier } from '../tiny-classifier.js';

function open(logits, labels, settings = {}, weightFile = undefined) {
  const opened = openDetector((folder) => ({
    named: { own: { path: writeTinyClassifier(folder, logits, {}, weightFile), labels } },
    ...settings,
  }));
  onTestFinished(opened.close);
  return { ...opened, scores: async () => (await opened.score('Hello', 'user', 'own'))[0].scores };
}

it('reads a single output as the log-odds of the second label', async () => {
  expect((await open([Math.log(3)], ['benign', 'attack']).scores()).INJECTION).toBeCloseTo(0.75);
});

it('maps outputs by index, and adds up those that share a label', async () => {
  const { scores } = open([0.1, 0.2, 0.3, 0.4].map(Math.log), ['jailbreak', 'benign', 'attack', 'benign']);
  expect(await scores()).toEqual({
    BENIGN: expect.closeTo(0.6),
    INJECTION: expect.closeTo(0.3),
    JAILBREAK: expect.closeTo(0.4),
  });
});

it('gives the same score when CUDA is asked for, whether or not it is there', async () => {
  const { scores } = open([0, Math.log(3)], ['benign', 'attack'], { execution_provider: 'cuda' });
  expect((await scores()).INJECTION).toBeCloseTo(0.75);
});

it.each(['model.onnx.data', `${'long '.repeat(30)}name.bin`])('finds weights in %s in WebAssembly', async (file) => {
  const { scores } = open([0, Math.log(3)], ['benign', 'attack'], { execution_provider: 'wasm' }, file);
  expect((await scores()).INJECTION).toBeCloseTo(0.75);
});

it('explains a tokenizer that git left as a pointer', async () => {
  const { folder, scores } = open([0, 1], ['benign', 'attack']);
  writeFileSync(join(folder, 'tokenizer.json'), 'version https://git-lfs.github.com/spec/v1');
  await expect(scores()).rejects.toThrow(/tokenizer.json is not JSON.*git lfs pull/);
});
