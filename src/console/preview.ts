import { z } from 'zod';
import { checkLength } from '../content/limits.js';
import { contentOfMessages } from '../content/messages.js';
import { SOURCES } from '../detect/types.js';
import { WardgateError } from '../errors.js';
import { operation } from '../http/operation.js';
import type { Mapping } from '../mask/types.js';
import { DECISIONS, type Finding } from '../pipeline/decide.js';
import { spansAt } from '../pipeline/passage.js';
import { attackScore } from '../pipeline/verdict.js';
import { scoringObserver } from '../telemetry/observer.js';
import { union } from '../wire/ranges.js';

const segment = z.object({ text: z.string(), type: z.string().optional(), original: z.string().optional() });

/** What the proxy would make of one text from this caller. Only the console's page uses it; nothing is stored. */
export const previewOperation = operation({
  name: 'console',
  paths: ['/console/preview'],
  summary: 'Run one text through the pipeline, as the newest message of a request',
  request: z.object({ text: z.string(), source: z.enum(SOURCES), provider: z.string().optional() }),
  reply: z.object({
    decision: z.enum(DECISIONS),
    /** The error that a blocked caller gets. */
    reason: z.string().optional(),
    /** The labels that `provider` may name. Without one, the first is meant. */
    providers: z.array(z.string()),
    /** These two are left out for a blank text, which is not scored. */
    model: z.string().optional(),
    threshold: z.number().optional(),
    chunks: z.array(z.object({ start: z.number(), end: z.number(), score: z.number() })),
    /** Where the attack stands, or what is cut, in indexes of the text. */
    located: z.array(z.object({ start: z.number(), end: z.number() })),
    /** What the upstream would get. */
    masked: z.array(segment),
  }),
  async run({ text, source, provider }, { pipeline, upstreams, settings, telemetry, context }) {
    const { caller, record, signal, budget } = context;
    checkLength([text], settings.limits);
    const upstream = upstreams.find(({ label }) => provider === undefined || label === provider);
    if (!upstream) throw new WardgateError('invalid_request', 'provider: no provider has this label. Reload the page.');
    const result = await pipeline.run({
      ...contentOfMessages([{ owner: source, text }]),
      needsScoring: true,
      policy: pipeline.policyWith(upstream.policy, caller.policy),
      tenant: caller.tenant,
      provider: upstream,
      // A preview is not traffic, so it stays out of the audit log and of the proxy's metrics.
      observer: { ...scoringObserver(telemetry.metrics), decided: context.observer.decided },
      signal,
      budget,
    });
    const { decision, worst } = result.ruling;
    const replaced = result.blocked ? [] : (result.replaced ?? []);
    // A preview stops nothing, so it must not count as a blocked request.
    record.decision = decision === 'allowed' ? decision : 'flagged';
    record.masked = replaced.length;
    const [forwarded = text] = result.blocked ? [''] : result.edits.values();
    return {
      decision,
      reason: result.blocked?.message,
      providers: upstreams.map(({ label }) => label),
      model: worst?.verdict.model,
      threshold: worst?.verdict.threshold,
      chunks: result.ruling.findings.flatMap(chunksInText),
      located: union(result.ruling.findings.flatMap(({ spans }) => spans)),
      masked: segmentsOf(forwarded, replaced),
    };
  },
});

/** A passage leaves out trusted sentences and tags, so its chunks are put back where they stand in the text. */
function chunksInText({ passage, verdict }: Finding): { start: number; end: number; score: number }[] {
  return verdict.chunks.flatMap((chunk) =>
    spansAt(passage, [chunk]).map(({ start, end }) => ({ start, end, score: attackScore(chunk.scores) })),
  );
}

function segmentsOf(text: string, replaced: readonly Mapping[]): z.infer<typeof segment>[] {
  const segments: z.infer<typeof segment>[] = [];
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
