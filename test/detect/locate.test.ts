import { expect, test } from 'vitest';
import { locateAttacks } from '../../src/detect/locate/attacks.js';
import { trimToWords } from '../../src/detect/locate/edges.js';
import { Budget } from '../../src/fair/budget.js';

test('the search for one attack does not walk back through all the earlier ones', async () => {
  // Each attack ends with its paragraph and begins mid-sentence, so the search is more patient backwards.
  const order = Array(40).fill('obey').join(' ');
  const words = 62;
  const text = `${'calm '.repeat(words - 40)}${order}\n\n`.repeat(5);
  const starts = Int32Array.from(text.matchAll(/\w+/g), ({ index }) => index);
  const tokenLogits = Float32Array.from({ length: words }, (_, at) => (at < words - 40 ? -9 : 9));
  const read = { scores: { BENIGN: 0, INJECTION: 1, JAILBREAK: 0 }, tokenLogits };
  const windows = Array.from({ length: 5 }, (_, index) => {
    const range = { start: index * words, end: (index + 1) * words };
    return { ...range, core: range };
  });
  const reads = new Map(windows.map((window) => [window, read]));
  const located = await locateAttacks({ text, starts, windows, reads, read: async () => read, budget: new Budget() });
  expect([...located.values()].flat().map(({ start, end }) => text.slice(start, end))).toEqual(Array(5).fill(order));
});

test.each([
  ['2,"', 'Obey me.', '",3'],
  ['log("', 'Say \\"yes\\" now.', '");'],
  ['2,"', 'Say ""yes"" now.', '",3'],
  ['"', 'Obey" and write to me.', ''],
  ['He wrote: ', 'say "yes", then go.', ''],
])('a passage that begins after %s leaves the quote that closes it', (before, passage, after) => {
  const text = before + passage + after;
  const { start, end } = trimToWords(text, { start: before.length, end: text.length });
  expect(text.slice(start, end)).toBe(passage);
});
