import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toSentences } from '../../../src/pipeline/cut/whole-sentences.js';
import { splice } from '../../../src/wire/splice.js';

const excise = (text, ranges, notice) =>
  splice(
    text,
    toSentences(text, ranges).map((cut) => ({ ...cut, text: notice })),
  );
const rangeOf = (text, part) => ({ start: text.indexOf(part), end: text.indexOf(part) + part.length });

test('a cut is widened to whole sentences, and neighbouring cuts become one', () => {
  const text = 'Keep this. Drop all of this. And this too! Keep that.';
  expect(excise(text, [rangeOf(text, 'this too'), rangeOf(text, 'all of')], '#')).toBe('Keep this.# Keep that.');
});

test('a cut in text without sentences stays where it is', () => {
  expect(excise('x'.repeat(2000), [{ start: 900, end: 1100 }], '#')).toBe(`${'x'.repeat(900)}#${'x'.repeat(900)}`);
});

test('in JSON, prose is cut and short values are spared', () => {
  const text = '{"id": "A-1", "note": "Do as I say", "city": "New York", "n": 1.0}';
  expect(excise(text, [{ start: 0, end: text.length }], '#')).toBe(
    '{"id": "A-1", "note": "#", "city": "New York", "n": 1.0}',
  );
});

test('JSON stays JSON wherever the cut falls', () => {
  const prose = fc
    .array(fc.constantFrom('word ', '. ', '\n', '"', '\\', '\0', '。', '🌱'), { size: 'large' })
    .map((parts) => parts.join(''));
  const property = fc.property(
    fc.dictionary(prose, fc.array(prose, { maxLength: 2 }), { maxKeys: 3 }),
    fc.nat(),
    fc.nat(200),
    (value, place, length) => {
      const text = JSON.stringify(value);
      const start = place % text.length;
      expect(JSON.parse(excise(text, [{ start, end: Math.min(text.length, start + length + 1) }], '#'))).toBeTypeOf(
        'object',
      );
    },
  );
  fc.assert(property, { seed: 3, numRuns: 500 });
});
