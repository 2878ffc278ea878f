import { z } from 'zod';
import { checkLength } from '../content/limits.js';
import { contentOfMessages } from '../content/messages.js';
import { WardgateError } from '../errors.js';
import { operation } from '../http/operation.js';
import type { Mapping } from '../mask/types.js';
import { NOTICE } from '../pipeline/cut/notice.js';
import { DECISIONS, type Finding } from '../pipeline/decide.js';
import { ORIGINS, spansAt } from '../pipeline/passage.js';
import { attackScore, shownScore } from '../pipeline/verdict.js';
import { evidenceOf } from '../telemetry/evidence.js';
import { union } from '../wire/ranges.js';
import { reason, reasonsFor, withDisguisesUndone } from './reasons.js';

const segment = z.object({
  text: z.string(),
  type: z.string().optional(),
  original: z.string().optional(),
  cut: z.boolean().optional(),
});

type Segment = z.infer<typeof segment>;

/** What the proxy would make of one text from this caller. Only the console's page uses it; nothing is stored. */
export const previewOperation = operation({
  name: 'console',
  paths: ['/console/preview'],
  summary: 'Run one text through the pipeline, as the newest message of a request',
  // A preview is not traffic, so the console's router checks the key and lets it in.
  open: true,
  request: z.object({
    text: z.string(),
    source: z.enum(ORIGINS),
    /** The tool whose result or description it is. */
    tool: z.string().optional(),
    /** A provider's label. Without one, the first is meant. */
    provider: z.string().optional(),
    /** To try in place of the configured one. */
    threshold: z.number().min(0).max(1).optional(),
  }),
  reply: z.object({
    decision: z.enum(DECISIONS),
    /** What a blocked caller is told. */
    told: z.string().optional(),
    reasons: z.array(reason),
    /** These three are left out for a text that is not scored. */
    model: z.string().optional(),
    score: z.number().optional(),
    threshold: z.number().optional(),
    /** Set where the model stands in for one that is not installed. */
    warning: z.string().optional(),
    chunks: z.array(z.object({ start: z.number(), end: z.number(), score: z.number() })),
    /** Where the attack stands, or what is cut, in indexes of the text. */
    located: z.array(z.object({ start: z.number(), end: z.number() })),
    /** What the upstream would get. */
    masked: z.array(segment),
  }),
  async run({ text, source, tool, provider, threshold }, { pipeline, upstreams, settings, context }) {
    const { caller, signal, budget } = context;
    checkLength([text], settings.limits);
    const upstream = upstreams.find(({ label }) => provider === undefined || label === provider);
    if (!upstream) throw new WardgateError('invalid_request', 'provider: no provider has this label. Choose another.');
    const policy = pipeline.policyWith(upstream.policy, caller.policy, threshold === undefined ? {} : { threshold });
    const content = contentOfMessages([{ owner: source, text }]);
    const result = await pipeline.run({
      ...content,
      fields: content.fields.map((field) => ({ ...field, tool })),
      needsScoring: true,
      policy,
      tenant: caller.tenant,
      provider: upstream,
      observer: {},
      signal,
      budget,
    });
    const { ruling, blocked } = result;
    const { decision, findings, worst } = ruling;
    // The caller has just sent this text, so it is quoted as it came.
    const originals = findings.map(({ passage }) => passage.text);
    const [forwarded = text] = result.blocked ? [''] : result.edits.values();
    return {
      decision,
      told: blocked && (policy.on_block === 'reply' ? policy.block_message : blocked.message),
      reasons: reasonsFor({ ...evidenceOf(ruling, originals), failure: blocked }).map(withDisguisesUndone),
      model: worst?.verdict.model,
      score: worst && shownScore(worst.verdict),
      threshold: worst?.verdict.threshold,
      warning: worst?.verdict.warning,
      chunks: findings.flatMap(chunksInText),
      located: union(findings.flatMap(({ spans }) => spans)),
      masked: segmentsOf(forwarded, result.blocked ? [] : (result.replaced ?? [])).flatMap(withCutsMarked),
    };
  },
});

/** A passage leaves out trusted sentences and tags, so its chunks are put back where they stand in the text. */
function chunksInText({ passage, verdict }: Finding): { start: number; end: number; score: number }[] {
  return verdict.chunks.flatMap((chunk) =>
    spansAt(passage, [chunk]).map(({ start, end }) => ({ start, end, score: attackScore(chunk.scores) })),
  );
}

function segmentsOf(text: string, replaced: readonly Mapping[]): Segment[] {
  const segments: Segment[] = [];
  let position = 0;
  for (const { standIn, type, original } of replaced) {
    const start = text.indexOf(standIn, position);
    // It was cut, or is written with escapes and shown unmarked.
    if (start < 0) continue;
    segments.push({ text: text.slice(position, start) }, { text: standIn, type, original });
    position = start + standIn.length;
  }
  return [...segments, { text: text.slice(position) }];
}

function withCutsMarked(whole: Segment): Segment[] {
  if (whole.type) return [whole];
  return whole.text
    .split(NOTICE)
    .flatMap((text, index) => (index > 0 ? [{ text: NOTICE, cut: true }, { text }] : { text }));
}
