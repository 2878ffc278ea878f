import { expect, it } from 'vitest';
import { decodeFile } from '../../src/files/round-trip.js';

const bytesOf = (text) => Buffer.from(text, 'latin1');
const open = (text, encoding) => decodeFile(bytesOf(text), 'input', { encoding });

it.each([
  ['windows-1252', 'O\x92Brien \x81', 'O’Brien \x81'],
  ['windows-1251', '\xc4\xe0', 'Да'],
  ['shift_jis', '\x93\xfa\x96\x7b', '日本'],
])('writes a changed text in %s again', (encoding, bytes, text) => {
  const file = open(bytes, encoding);
  expect(file.text).toBe(text);
  expect(Buffer.from(file.encode(`${text}!`))).toEqual(bytesOf(`${bytes}!`));
});

it('gives back the bytes of a value that the first release stored from a Windows-1252 file', () => {
  expect(Buffer.from(open('', 'windows-1252').encode('O\x92Brien'))).toEqual(bytesOf('O\x92Brien'));
});

it('refuses to lose or change a character', () => {
  expect(() => open('a', 'windows-1252').encode('日')).toThrow(/cannot be written in windows-1252/);
  expect(() => open('\x87\x90', 'shift_jis')).toThrow(/would not come back byte for byte/);
});
