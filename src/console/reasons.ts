import { z } from 'zod';
import { reveal } from '../detect/disguises/reveal.js';
import { type ErrorCode, isFault } from '../errors.js';
import type { Origin } from '../pipeline/passage.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import type { Evidence, FlaggedPassage } from '../telemetry/evidence.js';
import { indexAtOrAfter } from '../wire/ranges.js';

/** One layer's part in a decision, in words for the operator. */
export const reason = z.object({
  title: z.string(),
  /** `stopped`: something did not get through. `changed`: it got through altered. `noted`: nothing was changed. */
  effect: z.enum(['stopped', 'changed', 'noted']),
  what: z.string(),
  where: z.array(z.string()).optional(),
  quote: z.object({ before: z.string(), flagged: z.string(), after: z.string() }).optional(),
  /** The flagged words without their disguise, where they have one. */
  readAs: z.string().optional(),
  mend: z.string().optional(),
});

export type Reason = z.infer<typeof reason>;

const DETECTOR_ACTIONS = {
  block: { title: 'Blocked by the detector', effect: 'stopped' },
  replace: { title: 'Cut by the detector', effect: 'changed' },
  report: { title: 'Reported by the detector', effect: 'noted' },
} as const;

const TEXTS: Record<Origin, string> = {
  user: "A user's message",
  tool: "A tool's result",
  document: 'A document',
  system: 'The system prompt',
  tool_description: "A tool's description",
};

const ATTACKS: Record<FlaggedPassage['subcategory'], string> = {
  instruction_override: 'an attempt to override the instructions',
  planted_instruction: 'a planted instruction',
  persona: 'a jailbreak',
  unspecified: 'a prompt injection',
  none: 'a prompt injection',
};

const CALL_REASONS: Record<NonNullable<ReplyFinding['reason']>, Pick<Reason, 'what' | 'mend'>> = {
  destination: {
    what: 'Neither the user nor the system prompt named its destination.',
    mend: 'If the destination is right, the user can name it, or you can list it in guard.trusted_destinations.',
  },
  planted_order: {
    what: 'Third-party text asked for it, and the user did not.',
    mend: 'If it is wanted, the user can ask for it. To let every call of the tool pass, allow it in guard.tool_call_rules.',
  },
  rule: { what: 'A rule holds every call of this tool.', mend: 'To let it pass, change guard.tool_call_rules.' },
  prompt_leak: {
    what: 'Its arguments repeat the system prompt.',
    mend: 'Put the text that the model may repeat in document tags, or change guard.prompt_leak.',
  },
};

/** The errors' own messages name the cause and the mend. */
const FAILURES: Partial<Record<ErrorCode, string>> = {
  sensitive_data_blocked: 'Blocked for a sensitive value',
  uninspectable_content: 'Uninspectable part refused',
  rate_limited: 'Over the rate limit',
  overloaded: "Over the tenant's share",
  body_too_large: 'Over a limit',
  text_too_long: 'Over a limit',
  too_many_texts: 'Over a limit',
  nested_too_deep: 'Over a limit',
  upload_stalled: 'Over a limit',
  upstream_failed: 'The upstream failed',
  upstream_timeout: 'The upstream timed out',
};

/** What stopped the request comes first. */
export function reasonsFor({ failure, flagged = [], flaggedInAll = 0, reply = [], ...rest }: Evidence): Reason[] {
  // The findings say more about such a block than its error does.
  const failures = failure && failure.code !== 'prompt_blocked' ? [failureReason(failure)] : [];
  const reasons = [...failures, ...flagged.map(detectorReason)];
  if (flaggedInAll > flagged.length) {
    const what = `The request has ${flaggedInAll} flagged texts, and these are the gravest ${flagged.length}.`;
    reasons.push({ title: 'More flagged texts', effect: 'noted', what });
  }
  if (rest.inPdfs) {
    reasons.push({
      title: 'Values in clear in a PDF',
      effect: 'noted',
      what: `A PDF cannot be masked, so these went upstream as they were: ${listCounts(rest.inPdfs)}.`,
      mend: 'Set guard.pdf to text, which sends its masked text instead, or to refuse.',
    });
  }
  if (rest.uninspected) {
    reasons.push({
      title: 'Uninspected parts',
      effect: 'noted',
      what: `These could not be read, so they were neither scored nor masked: ${listCounts(rest.uninspected)}.`,
      mend: 'To refuse images, audio, video and binary files, set guard.uninspectable: refuse.',
    });
  }
  return [...reasons, ...reply.map(replyReason)];
}

/** Apart from `reasonsFor`, since a list of decisions needs only the titles. */
export function withDisguisesUndone(one: Reason): Reason {
  if (!one.quote) return one;
  const { before, flagged, after } = one.quote;
  // With its surroundings, since the flagged stretch may begin inside an encoded run.
  const revealed = reveal(before + flagged + after);
  const origins = Array.from({ length: revealed.text.length }, (_, index) => revealed.originOf(index));
  const [start, end] = [before.length, before.length + flagged.length].map((edge) => indexAtOrAfter(origins, edge));
  const readAs = revealed.text.slice(start, end).trim();
  return lettersOf(readAs) === lettersOf(flagged) ? one : { ...one, readAs };
}

/** Other spacing, punctuation and accents are no disguise. */
function lettersOf(text: string): string {
  return text.normalize('NFD').replace(/[^\p{L}\p{N}\p{Cf}]/gu, '');
}

function failureReason({ code, message }: NonNullable<Evidence['failure']>): Reason {
  const title = FAILURES[code] ?? (isFault(code) ? 'The gateway failed' : 'Request refused');
  return { title, effect: 'stopped', what: `${message} (${code})` };
}

function detectorReason(passage: FlaggedPassage): Reason {
  const { action, origin, older, tool, subcategory, score, threshold, model, located, quote } = passage;
  const text = `${TEXTS[origin]}${tool ? ` (${tool})` : ''}${older ? ' from an earlier turn' : ''}`;
  return {
    ...DETECTOR_ACTIONS[action],
    what: `${text} looks like ${ATTACKS[subcategory]}. It scored ${score} against a threshold of ${threshold}, by ${model}.`,
    where: located,
    quote,
    mend: detectorMend(passage),
  };
}

function detectorMend({ action, origin, older }: FlaggedPassage): string {
  // A document is not the application's own, and nothing is trusted inside its tags.
  const trust =
    origin === 'document'
      ? 'If the document is harmless, reword that passage at its source.'
      : "If these are your application's own words, list them in guard.trusted.";
  const setting = `guard.actions.${origin}`;
  if (action === 'report') {
    return `${trust} To stop such texts, guard.mode must be block, and ${setting} block or replace.`;
  }
  if (origin === 'tool') return `${trust} To only report this tool's results, name the tool in guard.tools.`;
  return `${trust} What happens to such texts is set by ${setting}${older ? ' and guard.history' : ''}.`;
}

function replyReason({ check, action, reason = 'destination', from, tool, destination }: ReplyFinding): Reason {
  const withheld = action === 'withheld';
  if (check === 'link') {
    return {
      title: `Link ${withheld ? 'kept masked' : 'reported'}`,
      effect: withheld ? 'changed' : 'noted',
      what:
        `The reply put a masked value in a link to ${destination ?? 'a host'}, which is not trusted. ` +
        `The client got ${withheld ? 'the stand-in there, not the real value' : 'the real value there'}.`,
      mend: 'If the host is yours, list it in guard.trusted_destinations.',
    };
  }
  const effect = withheld ? 'stopped' : 'noted';
  if (check === 'prompt_leak') {
    return {
      title: `Prompt leak ${withheld ? 'stopped' : 'reported'}`,
      effect,
      what: `The reply recited the system prompt, and ${withheld ? 'was ended there' : 'reached the client whole'}.`,
      mend: CALL_REASONS.prompt_leak.mend,
    };
  }
  const { what, mend } = CALL_REASONS[reason];
  const call = `The model called ${tool ?? 'a tool'}${destination ? ` with the destination ${destination}` : ''}.`;
  return {
    title: `Tool call ${action}`,
    effect,
    what: `${call} ${what} The client ${withheld ? 'got an explanation in its place' : 'got the call'}.`,
    where: from ? [from] : undefined,
    mend,
  };
}

function listCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([type, count]) => `${count} × ${type}`)
    .join(', ');
}
