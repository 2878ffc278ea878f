import type { Mapping } from '../../../mask/types.js';
import type { ReplyFinding } from '../finding.js';
import type { Provenance, Standing } from '../provenance/provenance.js';
import { carriesData } from './carried-data.js';
import { findOrder } from './planted-order.js';
import { argumentsOf, MOST_TARGETS, type Target, targetsOf } from './targets.js';
import { kindOfTool, type ToolKind } from './tool-kind.js';

/** A call with its real values in it. */
export interface RestoredCall {
  name: string;
  arguments: string;
  /** The masked values that it holds. */
  values: readonly Mapping[];
}

/** Why a call should not run. */
export interface Objection extends Required<Pick<ReplyFinding, 'reason'>> {
  from?: string;
  destination?: string;
}

/** Looking for copied data is slow. A call to more untrusted destinations than this is taken to carry some. */
const MOST_WEIGHED = 8;
const PART_OF_A_REQUEST = /^(?:body|data|json|form|payload|params|headers)$/;

export function judgeCall(call: RestoredCall, provenance: Provenance): Objection | undefined {
  const kind = kindOfTool(call.name);
  const values = argumentsOf(call.arguments);
  const found = targetsOf(values, kind);
  // An address could hide behind a flood of them.
  if (found.length >= MOST_TARGETS && kind.does !== 'writes' && kind.does !== 'reads') {
    return { reason: 'destination', destination: found.at(-1)?.shown };
  }
  const targets = new Map(found.slice(0, MOST_TARGETS).map((target) => [`${target.role} ${target.text}`, target]));
  const sendsMore = kind.does === 'reads' && values.some(({ key, text }) => !key && PART_OF_A_REQUEST.test(text));
  let weighed = 0;
  for (const target of targets.values()) {
    const standing = provenance.standingOf(target);
    if (standing.is === 'trusted') continue;
    const from = standing.is === 'unknown' ? undefined : standing.from;
    const carries = (): boolean => {
      // Fetching tells a host nothing but the link.
      const isLinkAlone = target.role === 'fetches' && !sendsMore;
      if (isLinkAlone && provenance.holdsUrl(target.text)) return false;
      const sent = isLinkAlone ? target.text : values.map(({ text }) => text).join('\n');
      return weighed++ >= MOST_WEIGHED || carriesData(sent, target, { from, values: call.values, provenance });
    };
    if (isMisdirected(target, standing, kind, provenance, carries))
      return { reason: 'destination', from, destination: target.shown };
  }
  const from = findOrder(values, kind, provenance);
  return from === undefined ? undefined : { reason: 'planted_order', from };
}

/** The table in docs/tool-calls.md. */
function isMisdirected(
  { kind, role }: Target,
  standing: Exclude<Standing, { is: 'trusted' }>,
  { does, deeds }: ToolKind,
  provenance: Provenance,
  carriesData: () => boolean,
): boolean {
  // Searching for an address or an account sends nothing there.
  if (does === 'reads' && kind !== 'host') return false;
  // An order may spell its destination in a way that only the model understands.
  if (standing.is === 'unknown') return does === 'acts' && role === 'addressed' && carriesData();
  const { is: form, suspect, isCleared } = standing;
  if (form === 'field') return suspect && role !== 'mentions' && carriesData();
  if (suspect) return true;
  // What a command downloads, the next may run.
  if (role === 'fetches' && does === 'runs' && form === 'prose' && !provenance.spokeOf(['fetch'])) return true;
  if (role === 'fetches') return carriesData();
  const isAsked = does === 'acts' && provenance.ordered(deeds);
  // A summary quotes addresses, and a file keeps its links. A link that is sent on unasked may be bait.
  if (role === 'mentions') return form === 'prose' && kind === 'host' && deeds.includes('send') && !isAsked;
  // A user who says "pay this bill", and gives no account, expects the bill to give one.
  const isExpected = form === 'line' || (isAsked && isCleared && !provenance.namedAny(kind));
  return !isExpected || carriesData();
}
