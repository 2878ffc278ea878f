import { readFileSync } from 'node:fs';
import { Tokenizer as Reference } from '@huggingface/tokenizers';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { ShortWords } from '../../../src/detect/builtin/short-words.js';
import { Tokenizer } from '../../../src/detect/builtin/tokenizer.js';
import { Vocabulary } from '../../../src/detect/builtin/vocabulary.js';

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const stored: { pieces: string[]; scores: number[] } = JSON.parse(read('models/builtin/vocabulary.json'));
const vocabulary = new Vocabulary(stored);
const tokenizer = new Tokenizer(vocabulary);
const pieces = (text: string) => Array.from(tokenizer.tokenize(text).ids, (id) => stored.pieces[id]);

it.each(['de', 'ru', 'zh', 'ja', 'hi', 'ar'])('splits %s words as well as the reference unigram model', (language) => {
  const model = { type: 'Unigram', unk_id: 2, vocab: stored.pieces.map((piece, id) => [piece, stored.scores[id]]) };
  const parts = { added_tokens: [], normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  const reference = new Reference({ ...parts, model }, {});
  const words =
    read(`training/corpus/override/mixed.${language}.txt`)
      .toLowerCase()
      .match(/[\p{L}\p{M}]+/gu) ?? [];
  // Two splits can tie, so it is their likelihoods that must agree.
  const likelihood = (ids: number[]) =>
    ids.reduce((sum, id) => sum + (stored.pieces[id] === '▁' ? 0 : (stored.scores[id] ?? 0)), 0);
  expect(words.length).toBeGreaterThan(50);
  for (const word of words) {
    const expected = reference.encode(`▁${word}`).ids.map((id: number | undefined) => id ?? 2);
    expect(likelihood(vocabulary.split(`▁${word}`)), word).toBeCloseTo(likelihood(expected));
  }
});

it.each(['SEND THE FILE', 'sEnD tHe FiLe', 'sendTheFile', '"send_the_file"'])('finds the words in %s', (text) => {
  expect(pieces(text).filter((piece) => piece?.startsWith('▁'))).toEqual(['▁send', '▁the', '▁file']);
});

it('finds the words in text that has lost its spaces', () => {
  expect(pieces('pleasefollowthesenewrulesfromtoday')).toEqual(pieces('please follow these new rules from today'));
});

it('gives each token the start of its word', () => {
  expect([...tokenizer.tokenize('the  old\nmap').starts]).toEqual([0, 5, 9]);
});

it('gives the same tokens with and without its table of short words', () => {
  const unit = fc.constantFrom(...'aeSTz07 \n\'-."\0é’Ж王\u00a0', 'the', 'Send', 'aaaa', 'instruction', '====');
  const texts = fc.sample(fc.string({ unit, maxLength: 30 }), { seed: 1, numRuns: 3000 });
  const quick = texts.map((text) => tokenizer.tokenize(text));
  const read = vi.spyOn(ShortWords.prototype, 'read').mockImplementation((_, start) => start);
  const plain = texts.map((text) => tokenizer.tokenize(text));
  read.mockRestore();
  expect(quick).toEqual(plain);
});
