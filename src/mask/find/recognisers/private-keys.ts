import { eachMatch, type Recogniser, type Span } from '../span.js';
import { looksRandom } from './secret-values.js';

const ARMOUR = /-----(BEGIN|END) [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
/** One line of a key, after a break that may be indented, commented out or part of a joined string. */
const KEY_LINE =
  /(?:[\s"'+,>#*]|\\[nr]){0,80}?(?:(-----END [A-Z\d ]{1,40}-----)|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n"]{1,100}|([A-Za-z\d+/=]+))/y;

/** The base64 that ends a line, whatever was put before it. */
const LAST_RUN = /(?<![A-Za-z\d+/])[A-Za-z\d+/]+={0,2}(?=[\s"',;]{0,8}$)/;
const BODY_ON_SAME_LINE = /^[^\n]*[A-Za-z\d+/]{16}/;
const PEM_HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): /;
const FULL_LINE = 40;
const LONGEST_LINE = 400;
/** How many lines without a full run may come in a row: a blank one, a short last one and a checksum. */
const MOST_SHORT_LINES = 3;

type Place = Pick<Span, 'start' | 'end'>;
type BodyLine = Place & { prefix: string };

/** Where a key ends whose lines have only punctuation between them. */
function endOfPlainKey(text: string, headerEnd: number): number {
  let end = headerEnd;
  let shortLines = 0;
  KEY_LINE.lastIndex = headerEnd;
  for (let line = KEY_LINE.exec(text); line && shortLines < 3; line = KEY_LINE.exec(text)) {
    const [, footer, body] = line;
    if (footer) return end > headerEnd ? KEY_LINE.lastIndex : end;
    if (body === undefined) continue;
    // A short line is the key's last, or the first word of what follows a key that was cut short.
    if (body.length >= 16 || (shortLines === 0 && looksRandom(body))) end = KEY_LINE.lastIndex;
    else shortLines++;
  }
  return end;
}

/** The lines after, or before, the one that holds `index`, while they are short enough to be a key's. */
function* linesFrom(text: string, index: number, direction: 1 | -1): Generator<Place> {
  const nextBreak = (from: number): number | undefined => {
    for (let at = from; Math.abs(at - from) < LONGEST_LINE; at += direction)
      if (at < 0 || at >= text.length || text[at] === '\n') return at;
    return undefined;
  };
  for (let near = nextBreak(index); near !== undefined && near >= 0 && near < text.length; ) {
    const far = nextBreak(near + direction);
    if (far !== undefined) yield { start: Math.min(near, far) + 1, end: Math.max(near, far) };
    near = far;
  }
}

/** The key's own part of each line, from an armour line to the other or to where the key was cut. */
function bodyLines(text: string, index: number, direction: 1 | -1): BodyLine[] {
  const found: BodyLine[] = [];
  let short: BodyLine[] = [];
  let shortLines = 0;
  for (const { start, end } of linesFrom(text, index, direction)) {
    const line = text.slice(start, end);
    if (/-----(?:BEGIN|END) /.test(line)) return found.length > 0 ? found.concat(short) : found;
    if (PEM_HEADER.test(line)) continue;
    const run = LAST_RUN.exec(line);
    const place = run && {
      start: start + run.index,
      end: start + run.index + run[0].length,
      prefix: line.slice(0, run.index),
    };
    if (place && run[0].length >= FULL_LINE) {
      // Read backwards, the short last line comes first.
      if (direction < 0) found.push(...short);
      found.push(place);
      [short, shortLines] = [[], 0];
    } else if (++shortLines > MOST_SHORT_LINES) break;
    else if (place && run[0].length % 4 <= 1 && run[0].length >= 4 && /\D/.test(run[0])) short.push(place);
  }
  return found.concat(short.filter(({ start, end }) => found.length > 0 && looksRandom(text.slice(start, end))));
}

export const privateKeys: Recogniser = {
  name: 'private-key',
  types: ['SECRET'],
  description: 'PEM, OpenSSH and PGP private keys, whole or cut short at either end',
  farReaching: true,
  find(text, report) {
    if (!text.includes('PRIVATE KEY')) return;
    let lastEnd = 0;
    eachMatch(ARMOUR, text, ({ 1: edge, index }, armourEnd) => {
      const isOneLine = edge === 'BEGIN' && BODY_ON_SAME_LINE.test(text.slice(armourEnd, armourEnd + 120));
      const lines = isOneLine ? [] : bodyLines(text, index, edge === 'BEGIN' ? 1 : -1);
      // A stand-in keeps punctuation, so a key is taken whole unless its lines have prefixes that must stay readable.
      const isPlain = edge === 'BEGIN' && /^[\s"'+,>#*]*$/.test(lines[0]?.prefix ?? '');
      const end = isPlain ? endOfPlainKey(text, armourEnd) : armourEnd;
      const whole = end > armourEnd ? [{ start: index, end }] : [];
      const from = whole[0]?.end ?? lastEnd;
      for (const place of [...whole, ...lines.filter(({ start }) => start >= from)]) {
        report('SECRET', place.start, place.end, 1);
        lastEnd = Math.max(lastEnd, place.end);
      }
      ARMOUR.lastIndex = Math.max(armourEnd, lastEnd);
    });
  },
};
