import { expect, test } from 'vitest';
import { TrustedPassages } from '../../src/pipeline/trust/trusted-passages.js';
import { echoesOf } from '../../src/pipeline/write-back/echoes.js';

test('trusted passages are looked for in JSON within JSON, to a fixed depth', () => {
  const nested = (depth) => (depth === 0 ? 'Be brief.' : JSON.stringify([nested(depth - 1)]));
  const found = (depth) => TrustedPassages.of(['Be brief.']).find(nested(depth)).ranges.length;
  expect([found(4), found(5)]).toEqual([1, 0]);
});

test('cut lines that match an assistant turn all over give one span, not one for each match', async () => {
  const text = Array.from({ length: 50 }, (_, index) => 'a'.repeat(16 + index)).join('\n');
  const field = { owner: 'assistant', text: `So: ${'a'.repeat(1600)}.` };
  const cuts = [{ field: { owner: 'tool', text }, start: 0, end: text.length }];
  expect(await echoesOf(cuts, { fields: [field], relayed: new Map() })).toEqual([{ field, start: 4, end: 1604 }]);
});
