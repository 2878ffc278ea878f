import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { createMasker } from '../../src/mask/masker.js';
import { maskingSettings } from '../../src/mask/settings.js';

export const SECRET = Buffer.alloc(32, 7);

export function maskerWith(settings = {}, secret = SECRET) {
  return createMasker({ settings: maskingSettings.parse(settings), secret });
}

export const masker = maskerWith();

/** Masks one text in a new conversation. */
export async function mask(text, { using = masker, scope = 'tenant', preset = undefined, key = undefined } = {}) {
  const conversation = using.conversation({ scope, preset });
  const [piece] = await conversation.mask([{ text, key }]);
  const restorer = conversation.restorer();
  return {
    ...piece,
    conversation,
    restorer,
    restore: (reply, options = {}) => restorer.restore(reply, options).text,
    found: piece.fields.map(({ type, original }) => [type, original]),
    standIns: piece.fields.map(({ standIn }) => standIn),
  };
}

export function streamed(restorer, pieces, options = {}) {
  const stream = restorer.stream(options);
  return pieces.map((piece) => stream.push(piece)).join('') + stream.flush();
}

/** Each text marks its values with ‹ and ›. */
export async function expectMasked(marked) {
  const text = marked.replace(/[‹›]/g, '');
  const masked = await mask(text);
  expect(masked.found.map(([, value]) => value)).toEqual([...marked.matchAll(/‹(.*?)›/g)].map(([, value]) => value));
  expect(masked.restore(masked.text)).toBe(text);
  expect(streamed(masked.restorer, [...masked.text])).toBe(text);
  return masked;
}

export const ALNUM = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
export const HEX = '0123456789abcdef';

/** Repeatable random characters, so that no file has to hold anything shaped like a key. */
export function noise(length, alphabet = ALNUM, seed = '') {
  const bytes = createHash('shake256', { outputLength: length }).update(`${length}${alphabet}${seed}`).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
}

export function privateKey(kind = 'RSA ', lineBreak = '\n') {
  const lines = [0, 1, 2].map((line) => noise(64, `${ALNUM}+/`, String(line)));
  const fence = (word) => `-----${word} ${kind}PRIVATE ${'KEY'}-----`;
  return [fence('BEGIN'), ...lines, `${noise(10)}==`, fence('END')].join(lineBreak);
}
