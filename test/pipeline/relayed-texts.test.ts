import { expect, it, vi } from 'vitest';
import { RelayedTexts } from '../../src/pipeline/relayed-texts.js';

function open(shared) {
  const lists = new Map();
  const vault = {
    read: vi.fn(async (key) => lists.get(key)),
    async append(key, record, { ifLength }) {
      const list = lists.get(key) ?? [];
      return (ifLength ?? list.length) === list.length && Boolean(lists.set(key, [...list, record]));
    },
  };
  const texts = new RelayedTexts(vault, 3600, shared);
  return {
    vault,
    lists,
    texts,
    recall: async () => (texts.atHand('scope', 'Hello, Ada.') ?? (await texts.recall('scope', 'Hello, Ada.')))?.text,
    async remember(text) {
      texts.remember('scope', 'Hello, Ada.', { text, uses: [] });
      await texts.settled();
    },
  };
}

it.each([
  ['from memory with the embedded vault', false, 0],
  ['every time from a shared vault', true, 3],
])('reads a reply that keeps coming back %s', async (_, shared, reads) => {
  const { vault, recall, remember } = open(shared);
  await remember('Hello, Odile.');
  for (let turn = 0; turn < 3; turn++) expect(await recall()).toBe('Hello, Odile.');
  expect(vault.read).toHaveBeenCalledTimes(reads);
});

it('reads a reply from before a restart once', async () => {
  const { vault, remember } = open(false);
  await remember('Hello, Odile.');
  const restarted = new RelayedTexts(vault, 3600, false);
  for (let turn = 0; turn < 3; turn++)
    expect((await restarted.recall('scope', 'Hello, Ada.'))?.text).toBe('Hello, Odile.');
  expect(vault.read).toHaveBeenCalledTimes(1);
});

it('gives the newest wording of a text that is relayed again', async () => {
  const { recall, remember } = open(false);
  await remember('Hello, Odile.');
  await recall();
  await remember('Hello, ODILE.');
  expect(await recall()).toBe('Hello, ODILE.');
});

it('has stored every wording, in order, once it is settled', async () => {
  const { texts, lists } = open(false);
  for (const text of ['Hello, Odile.', 'Hello, ODILE.', 'Hello, ODILE.'])
    texts.remember('scope', 'Hello, Ada.', { text, uses: [] });
  await texts.settled();
  expect([...lists.values()].flat().map((record) => JSON.parse(record).written)).toEqual([
    'Hello, Odile.',
    'Hello, ODILE.',
  ]);
});

it('tries again to store a text that the vault refused', async () => {
  const { vault, lists, remember } = open(false);
  vi.spyOn(vault, 'append').mockRejectedValueOnce(new Error('full'));
  await remember('Hello, Odile.');
  expect(lists.size).toBe(0);
  await remember('Hello, Odile.');
  expect(lists.size).toBe(1);
});
