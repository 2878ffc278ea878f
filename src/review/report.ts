import { formatTable, printable } from '../evaluation/terminal.js';
import type { Effect } from './changes.js';
import { type FlaggedPassage, spell } from './passages.js';
import { MOST_DISTINCT } from './sightings.js';
import type { Outcomes, ReplyCount, Survey } from './survey.js';

// Whatever comes from a log may be an attacker's, so each line is made printable where the lines are joined.

const MOST_ROWS = 10;
const EXAMPLE_LENGTH = 200;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

function toText(lines: readonly string[]): string {
  return lines.map(printable).join('\n');
}

function table(rows: string[][], total: number): string[] {
  const cells = rows.slice(0, MOST_ROWS).map((row) => ['', ...row.map(printable)]);
  return [...formatTable(cells).split('\n'), ...andMore(total)];
}

function andMore(total: number): string[] {
  return total > MOST_ROWS ? [`  and ${total - MOST_ROWS} more (see --json)`] : [];
}

function shortTime(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}

function describeOutcomes({ blocked, sanitized, flagged, allowed }: Outcomes): string {
  const reported = flagged > 0 ? `, ${flagged} only reported` : '';
  return `${blocked} would be blocked, ${sanitized} cut${reported} and ${allowed} allowed.`;
}

export function describeSurvey(
  { requests, flagged, withheld, outcomes, suspects }: Survey,
  files: string[],
  tenant?: string,
): string {
  const whose = tenant === undefined ? '' : ` by ${tenant}`;
  return toText([
    `${counted(requests, 'request')}${whose} in ${files.join(', ')}, of which ${flagged} flagged.`,
    ...(flagged > withheld ? [`With today's settings and mode: block, ${describeOutcomes(outcomes)}`] : []),
    ...(withheld > 0 ? [`The log withholds the text of ${withheld}, which held a value of a blocked type.`] : []),
    ...(suspects.isPartial ? ['There are so many flagged sentences that the rarest are left out.'] : []),
  ]);
}

/** The sentences are shown whole, since a pick trusts all of them. */
export function describePassage(passage: FlaggedPassage, number?: number): string {
  const { id, sentences, obstacle, notes, requests, surroundings, tenants, places, first_seen, last_seen, examples } =
    passageToJson(passage);
  const distinct = (count: number, noun: string): string =>
    (count >= MOST_DISTINCT ? 'at least ' : '') + counted(count, noun);
  const counts = [counted(requests, 'request'), distinct(surroundings, 'different text')];
  if (tenants.length > 0)
    counts.push(tenants.length > 3 ? distinct(tenants.length, 'tenant') : `by ${tenants.join(', ')}`);
  const seen = [...new Set([first_seen, last_seen].map(shortTime))].join(' to ');
  return toText([
    `${number === undefined ? '' : `${number}. `}${id}  ${[...counts, ...places.map((place) => `in ${place}`), seen].join(', ')}`,
    ...sentences.map((sentence) => `   > ${sentence}`),
    ...examples.map((one) => `   As in: ${one.length > EXAMPLE_LENGTH ? `${one.slice(0, EXAMPLE_LENGTH)}…` : one}`),
    ...notes.map((note) => `   ${note}`),
    ...(obstacle ? [`   Cannot be picked. ${obstacle}`] : []),
  ]);
}

export function passageToJson({ id, sentences, sightings, obstacle, notes }: FlaggedPassage) {
  const [{ requests, surroundings, tenants, places, first, last, lastRequest }] = sightings;
  return {
    id,
    sentences,
    requests,
    surroundings: Math.max(1, surroundings.size),
    tenants: [...tenants].sort(),
    places: places.commonest().map(([place]) => place),
    first_seen: first,
    last_seen: last,
    last_request_id: lastRequest,
    examples: sightings.flatMap(({ examples }) => [...examples].map(spell)),
    notes,
    obstacle,
  };
}

export function describeReplies(replies: readonly ReplyCount[]): string {
  const rows = replies.map(({ count, check, action, tool = '', destination = '' }) => [
    String(count),
    check,
    action,
    tool,
    destination,
  ]);
  const hasReportedCall = replies.some(({ check, action }) => check === 'tool_call' && action === 'reported');
  return toText([
    'Found in replies, with stand-ins for masked destinations:',
    ...table(rows, rows.length),
    ...(hasReportedCall
      ? [
          'tool_calls: withhold would hold the reported calls. List your own destinations in trusted_destinations first.',
        ]
      : []),
  ]);
}

export function describeEffect({ changed, changes, warned, warnings, outcomes }: Effect): string {
  const rows = changes.map(({ time, request_id, was, now }) => [shortTime(time), request_id, `${was} -> ${now}`]);
  return toText([
    `Scored again under mode: block, ${counted(changed, 'past decision')} would change${changed > 0 ? ':' : '.'}`,
    ...(changed > 0 ? table(rows, changed) : []),
    `Of the flagged requests, ${describeOutcomes(outcomes)}`,
    ...(warned > 0 ? ['', `Warning: this also clears ${counted(warned, 'text')} that it may not be meant for.`] : []),
    ...warnings.slice(0, MOST_ROWS).map(({ request_id, path, reason }) => `  ${request_id} ${path}: ${reason}`),
    ...andMore(warned),
  ]);
}
