import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

test('compose builds the image once, and never pulls one of its name', () => {
  const { services } = parse(readFileSync('compose.yaml', 'utf8'), { merge: true });
  const replicas = Object.values(services).filter(({ image }) => image.startsWith('wardgate/'));
  expect(replicas.map(({ build, pull_policy }) => [build, pull_policy])).toEqual([
    ['.', 'build'],
    [undefined, 'never'],
  ]);
});
