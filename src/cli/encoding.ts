import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { InvalidArgumentError, Option } from 'commander';

/** `files` says which of a command's files the option is for. */
export function encodingOption(files: string): Option {
  const help = `of ${files}, unless a byte order mark tells it, such as windows-1252 (default: UTF-8)`;
  return new Option('--encoding <name>', help).argParser((label) => {
    const encoding = normalizeEncoding(label);
    // The Encoding Standard gives this name to the encodings that it has withdrawn.
    if (encoding && encoding !== 'replacement') return encoding;
    throw new InvalidArgumentError('Give a name such as utf-8, utf-16le, utf-16be, windows-1252, shift_jis or gbk.');
  });
}
