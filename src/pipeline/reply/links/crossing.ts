import { LinkScanner } from './link-scanner.js';
import { isWebUrl } from './target.js';

/**
 * Whether putting `text` between `head` and `after` makes a URL of parts of both, other than one that `original` has.
 * Either part may hold real values, and the other may name the host.
 */
export function joinsUrl(head: string, text: string, after: string, original: string, endsThere: boolean): boolean {
  const scanner = new LinkScanner({ isCode: false });
  scanner.read(head);
  const crossing = [...scanner.open];
  scanner.read(text);
  crossing.push(...scanner.open);
  // The two parts may also share a scheme between them.
  scanner.read(after.slice(0, 'mailto:'.length - 1));
  crossing.push(...scanner.open);
  scanner.read(after.slice('mailto:'.length - 1));
  if (endsThere) scanner.end();
  return crossing.some((link) => {
    if (link.crowded) return true;
    if (isWebUrl(link) === false) return false;
    return !link.ended || link.overflowed || !original.includes(link.text);
  });
}
