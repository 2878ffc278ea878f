import { rewrittenView, type View } from '../../text/view.js';
import { anyOf } from '../span.js';

const TIME = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d |[IWEF]\d{4} )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const LEVEL = anyOf('TRACE DEBUG INFO NOTICE WARN(?:ING)? ERROR FATAL');
const BRACKETED = String.raw`\[[\w :.,/+-]{1,60}\]`;
/** What a log puts between the time and the message: a level, a thread, a process, a stream or a logger's name. */
const LOG_FIELD = String.raw`(?:${BRACKETED}|(?:\w{1,20}\.)?${LEVEL}|(?:[\w.-]{1,60} )?[\w./-]{1,40}\[\d{1,8}\]|std(?:out|err) [FP]|[\w.]{1,60} [-|]|[-|])`;
const PATH = String.raw`(?=[\w@~-]{0,80}[./])[\w@~./-]{1,160}`;

/** What a tool writes before each line that it shows. */
const TOOL_PREFIX = [
  String.raw`(?:${TIME}|${BRACKETED}|${LEVEL})(?::? {1,4}${LOG_FIELD}){0,5}:?[ \t]`,
  // Line numbers, as cat -n, editors and grep -n write them.
  String.raw` {0,8}L?\d{1,7}(?:\t|→| {0,2}[|│] ?|: ?|-(?!\d)| )`,
  // A file's name, as grep writes it, and a container's, as Compose does.
  String.raw`${PATH}(?::\d{1,7}:|-\d{1,7}-|:(?![\s/]))`,
  String.raw`[\w.-]{1,60}[_-]\d{1,3} {1,30}\| `,
].join('|');
/** Quotation and comment marks, and a diff's signs, may follow. */
const PREFIX = `(?:${TOOL_PREFIX}){0,2}(?:> ?|# |// ){0,4}`;
const PREFIX_AND_SIGN = new RegExp(`^${PREFIX}[+-]?`);
const PREFIXES = new RegExp(`^(?=[^\\r\\n])${PREFIX}(?:\\+|-(?!--))?`, 'gm');

/** How much of the line was put there by whatever showed it. */
export function prefixLength(line: string): number {
  return PREFIX_AND_SIGN.exec(line)?.[0].length ?? 0;
}

/** A diff's sign becomes a space, so that a changed line is indented like those around it. So does a list's dash. */
export function withoutPrefixes(text: string): View {
  return rewrittenView(text, PREFIXES, (prefix) => (/(?:^|[^\d])[+-]$/.test(prefix) ? ' ' : ''));
}
