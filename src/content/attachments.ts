import { filesInJson } from './files-in-json.js';
import { partsOfMail } from './mail.js';
import { type AttachedFile, contentOf, type Defer, type FileContent, type WritableText } from './media.js';
import type { MediaType } from './shape.js';

/** A mail may carry a mail, and each level costs a pass over all below it. */
const DEEPEST_NESTING = 4;

/** What an attachment comes apart into. */
export type Piece =
  | ({ is: 'text' } & WritableText)
  | { is: 'bytes'; type: MediaType }
  | { is: 'document'; file: AttachedFile; replaceWithText?(text: string): void };

export function piecesOfFile(file: AttachedFile, content: FileContent, defer: Defer, depth = 0): Piece[] {
  if (content.is === 'bytes') return [content];
  if (content.is === 'document') return [{ is: 'document', file }];
  const whole: WritableText = {
    text: content.text,
    write(other) {
      if (other !== content.text) file.write(content.encode(other));
    },
  };
  const parts = depth < DEEPEST_NESTING ? partsOfMail(whole, defer) : undefined;
  if (!parts) return piecesOfText(whole, defer);
  return parts.flatMap((part) =>
    'text' in part ? { is: 'text', ...part } : piecesOfFile(part, contentOf(part, undefined), defer, depth + 1),
  );
}

/** A text, and after it the files that it holds if it is JSON. */
export function piecesOfText(whole: WritableText, defer: Defer): Piece[] {
  const { rest, files } = filesInJson(whole, defer) ?? { rest: whole, files: [] };
  const pieces = files.map(
    ({ file, content, setText }): Piece =>
      content.is === 'bytes' ? content : { is: 'document', file, replaceWithText: setText },
  );
  return [{ is: 'text', ...rest }, ...pieces];
}
