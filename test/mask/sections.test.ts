import { describe, expect, it } from 'vitest';
import { findSpans } from '../../src/mask/find/find-spans.js';
import { SECTION, spansBySection } from '../../src/mask/find/sections.js';
import { rowAt } from '../../src/mask/find/structure/tables.js';
import { resolvePolicy } from '../../src/mask/policy.js';
import { maskingSettings } from '../../src/mask/settings.js';
import { passphrase } from '../support/values.js';

const policy = resolvePolicy(maskingSettings.parse({}), 'default');
const filler = (length) => 'so it is\n'.repeat(Math.ceil(length / 9)).slice(-length);
const lines = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');
const armour = (edge) => `-----${edge} ${['PRIVATE', 'KEY'].join(' ')}-----`;
const privateKey = (count) =>
  `${armour('BEGIN')}\n${lines(count, (line) => passphrase(`line ${line}`))}\n${armour('END')}\n`;
const table = (rows) => `item,password,note\n${lines(rows, (row) => `${row},x7Kq${row}zR!,"first\nand second"`)}\n`;

async function search(text) {
  const steps = [];
  const spans = [];
  const searchSection = async (piece, resumeAt) => {
    steps.push(piece.text.length);
    return { spans: findSpans(piece, policy), row: rowAt(piece.text, resumeAt) };
  };
  for await (const found of spansBySection({ text }, searchSection)) spans.push(...found);
  return { spans, steps };
}

/** An enormous value may be divided at other places. */
const covered = (spans) => spans.reduce((sum, { start, end }) => sum + end - start, 0);

describe('a long text searched in sections', () => {
  it.each([
    ['a label before a seam', () => `${filler(SECTION - 10)}password: ${passphrase('seam')}\n${filler(20_000)}`],
    ['a key across a seam', () => filler(SECTION - 500) + privateKey(50) + filler(20_000)],
    ['a table over three sections', () => table(5000)],
    ['a header where the next section begins to read', () => filler(SECTION - 5) + table(1000)],
    ['values on one line', () => lines(9000, (row) => `10.1.${row >> 7}.${1 + (row & 127)}`).replaceAll('\n', ' ')],
  ])('gives what it gives whole, with %s', async (_, make) => {
    const text = make();
    const { spans, steps } = await search(text);
    expect(spans.length).toBeGreaterThan(0);
    expect(spans).toEqual(findSpans({ text }, policy));
    expect(steps.length).toBeGreaterThan(1);
    expect(Math.max(...steps)).toBeLessThan(SECTION * 1.3);
  });

  it('reads on to the end of a value that is longer than a section', async () => {
    const text = filler(SECTION - 500) + privateKey(2500) + filler(20_000);
    expect(covered((await search(text)).spans)).toBe(covered(findSpans({ text }, policy)));
  });
});
