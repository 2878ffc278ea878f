import { existsSync, readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { WardgateError } from '../errors.js';
import { displayName, readText, STANDARD_INPUT } from '../files/text.js';
import { describeFileError, type EncodingFlag } from '../text-file.js';
import { printable } from './terminal.js';

export interface ScanInput {
  name: string;
  /** Undefined for a binary file that was come across in a folder. */
  read(): Promise<string | undefined>;
}

const LIKE_A_PATH = /^[!-~]*([/\\][!-~]*|\.\w+)$|^(\.{1,2}|~|[a-z]:)[/\\]|\.(txt|md|html?|jsonl?|ya?ml|csv|eml|log)$/i;
const BARE_WORD = /^[!-~]+$/;

/** An argument is a file or folder if there is one of that name, and otherwise text, unless it looks like a slip. */
export function findInputs(args: string[], texts: string[], flag: EncodingFlag): ScanInput[] {
  let count = 0;
  const fromText = (text: string): ScanInput => ({ name: `text ${++count}`, read: async () => text });
  const inputs = args.flatMap((argument) => {
    if (argument === STANDARD_INPUT) return [fromFile(argument, flag)];
    if (existsSync(argument))
      return statSync(argument).isDirectory() ? fromFolder(argument, flag) : [fromFile(argument, flag)];
    // Scoring a mistyped path, or a sentence word by word, would call it safe.
    if (!LIKE_A_PATH.test(argument) && !(args.length > 1 && BARE_WORD.test(argument))) return [fromText(argument)];
    throw new WardgateError(
      'invalid_input',
      `There is no file ${printable(argument)}. Check the path or, to scan words, write --text "the whole text".`,
    );
  });
  if (args.length > 0 && inputs.length + texts.length === 0) {
    throw new WardgateError('invalid_input', 'There are no files to scan in that folder. Check the path.');
  }
  return [...inputs, ...texts.map(fromText)];
}

function fromFile(path: string, flag: EncodingFlag): ScanInput {
  return { name: displayName(path), read: () => readText(path, flag) };
}

/** Links are not followed, since they may lead anywhere or in a circle. */
function fromFolder(folder: string, flag: EncodingFlag): ScanInput[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((one, other) => (one.name < other.name ? -1 : 1));
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === '.git' ? [] : fromFolder(path, flag);
      return entry.isFile() ? [{ name: path, read: () => readUnlessBinary(path, flag) }] : [];
    });
  } catch (error) {
    return [
      {
        name: folder,
        read: () => Promise.reject(new WardgateError('invalid_input', describeFileError(folder, error))),
      },
    ];
  }
}

async function readUnlessBinary(path: string, flag: EncodingFlag): Promise<string | undefined> {
  try {
    return await readText(path, flag);
  } catch (error) {
    // One zero byte in a text must not be enough to have it skipped.
    const withZeros = await readText(path, { encoding: 'utf-8' }).catch(() => undefined);
    if (withZeros?.includes('\0')) return withZeros;
    if (await hasZeroByte(path).catch(() => false)) return undefined;
    throw error;
  }
}

async function hasZeroByte(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read().finally(() => file.close());
  return buffer.subarray(0, bytesRead).includes(0);
}
