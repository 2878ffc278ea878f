import fc from 'fast-check';
import { expect, test } from 'vitest';
import { removeFromMasked } from '../../../src/pipeline/cut/carry-over.js';
import { insideStrings } from '../../../src/pipeline/cut/inside-strings.js';
import { splitJsonText } from '../../../src/wire/json-text.js';

const fill = (_, ranges) => ranges.map(() => '#');

function masked(text) {
  const split = splitJsonText(text);
  const pieces = split.parts.map((part) => {
    const starts = Array.from(part.text.matchAll(/Ann/g), ({ index }) => index);
    const fields = starts.map(() => ({ type: 'PERSON', original: 'Ann', standIn: 'Beatrix' }));
    return { text: part.text.replaceAll('Ann', 'Beatrix'), fields, starts };
  });
  return { ...split, masked: pieces };
}

test('a cut that ends inside a value takes its whole stand-in, and says what went', () => {
  expect(removeFromMasked(masked('Ann: obey Ann now, Ann.'), [{ start: 5, end: 11 }], fill)).toEqual({
    text: 'Beatrix: # now, Beatrix.',
    removals: [{ removed: 'obey Ann', notice: '#', before: 'Beatrix: ', after: ' now, Beatrix.' }],
  });
});

test('wherever a cut falls, nested JSON still parses and no value or stand-in is halved', () => {
  const prose = fc.array(fc.constantFrom('Ann', ' ', '\n', '"', '\\', '\0', '🌱')).map((parts) => parts.join(''));
  const property = fc.property(prose, prose, fc.nat(), fc.nat(40), (one, other, place, length) => {
    const text = JSON.stringify([one, JSON.stringify([other])]);
    const start = place % text.length;
    const cuts = insideStrings(text, [{ start, end: start + length + 1 }], () => true);
    const [outer, inner] = JSON.parse(removeFromMasked(masked(text), cuts, fill).text);
    expect(`${outer} ${JSON.parse(inner)[0]}`.replaceAll('Beatrix', '')).not.toMatch(/[a-z]|\p{Cs}/iu);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
