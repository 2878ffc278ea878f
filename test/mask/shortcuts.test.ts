import { describe, expect, it } from 'vitest';
import { eachMatchNear } from '../../src/mask/find/span.js';
import { caseLike } from '../../src/mask/text/characters.js';
import { Matcher, type Term } from '../../src/mask/text/matcher.js';

describe('a search near anchors', () => {
  it('finds what a search of the whole text finds, however far apart the matches are', () => {
    const date = /(?<![a-z\d])\d\d? [a-z]{3,5} \d{4}(?!\d)/g;
    for (let gap = 0; gap < 50; gap++) {
      const text = ['1 may 1990', 'x12 june 1991', '30 march 19925', '4 april 1993'].join(' '.repeat(gap));
      const found: unknown[] = [];
      eachMatchNear(date, { anchor: /19\d\d/g, reach: 16 }, text, (...match) => found.push(match));
      expect(found).toEqual(
        [...text.matchAll(date)].map(({ 0: value, index }) => [value, index, index + value.length]),
      );
    }
  });
});

describe('the matcher', () => {
  it('tells apart short and long terms whose characters share their low bits', () => {
    const letters = Array.from({ length: 40 }, (_, index) => String.fromCharCode(0x4e00 + index * 0x80));
    const keys = letters.flatMap((first) => [first, ...letters.map((next) => first + next), first.repeat(5)]);
    const matcher = new Matcher<Term>();
    for (const key of keys) matcher.add({ key, boundary: 'none', spaced: false });
    expect(matcher.scan(keys.join(' ')).matches.map(({ terms }) => terms[0]?.key)).toEqual(keys);
  });
});

describe('caseLike', () => {
  it.each([
    ['Ann', 'émile', 'Émile'],
    ['Ann', 'zoe', 'Zoe'],
    ['ANN', 'zoe', 'ZOE'],
    ['A', 'zoe', 'ZOE'],
    ['ann', 'Zoe', 'zoe'],
    ['aNN', 'zoe', 'Zoe'],
    ['7', 'f', 'F'],
    ['7', '', ''],
  ])('after %s writes "%s" as "%s"', (model, word, written) => expect(caseLike(model, word)).toBe(written));
});
