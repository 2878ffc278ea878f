import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { WardgateError } from '../errors.js';
import { displayName, STANDARD_INPUT } from '../files/text.js';
import { describeFileError } from '../text-file.js';
import { type FileReading, readFoundFile, readNamedFile, type ScanText } from './scan-files.js';
import { printable } from './terminal.js';

export interface ScanInput {
  name: string;
  /** Undefined for a binary file that was come across in a folder. */
  read(): Promise<ScanText | undefined>;
}

const LIKE_A_PATH =
  /^[!-~]*([/\\][!-~]*|\.\w+)$|^(\.{1,2}|~|[a-z]:)[/\\]|\.(txt|md|html?|jsonl?|ya?ml|csv|eml|log|pdf|docx|xlsx|pptx)$/i;
const BARE_WORD = /^[!-~]+$/;

/** An argument is a file or folder if there is one of that name, and otherwise text, unless it looks like a slip. */
export function findInputs(args: string[], texts: string[], reading: FileReading): ScanInput[] {
  let count = 0;
  const fromText = (text: string): ScanInput => ({ name: `text ${++count}`, read: async () => ({ text }) });
  const inputs = args.flatMap((argument) => {
    if (argument === STANDARD_INPUT) return [fromFile(argument, reading)];
    if (existsSync(argument))
      return statSync(argument).isDirectory() ? fromFolder(argument, reading) : [fromFile(argument, reading)];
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

function fromFile(path: string, reading: FileReading): ScanInput {
  return { name: displayName(path), read: () => readNamedFile(path, reading) };
}

/** Links are not followed, since they may lead anywhere or in a circle. */
function fromFolder(folder: string, reading: FileReading): ScanInput[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((one, other) => (one.name < other.name ? -1 : 1));
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === '.git' ? [] : fromFolder(path, reading);
      return entry.isFile() ? [{ name: path, read: () => readFoundFile(path, reading) }] : [];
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
