import { z } from 'zod';
import { SOURCES } from '../detect/types.js';
import { operation } from '../http/operation.js';
import type { MaskedPiece } from '../mask/types.js';
import { attackScore } from '../pipeline/verdict.js';

const segment = z.object({ text: z.string(), type: z.string().optional(), original: z.string().optional() });

/** What the proxy would make of one text from this caller. Only the console's page uses it; nothing is stored. */
export const previewOperation = operation({
  name: 'console',
  paths: ['/console/preview'],
  summary: 'Score and mask a text as the proxy would',
  request: z.object({ text: z.string(), source: z.enum(SOURCES) }),
  reply: z.object({
    model: z.string(),
    threshold: z.number(),
    chunks: z.array(z.object({ start: z.number(), end: z.number(), score: z.number() })),
    masked: z.array(segment),
  }),
  async run({ text, source }, { services, intake, context, policy }) {
    const { signal, caller } = context;
    intake.checkLength([text]);
    const verdict = await services.guard.evaluate(text, {
      source,
      model: policy.model,
      threshold: policy.threshold,
      signal,
    });
    const conversation = services.masker.conversation({ scope: caller.tenant, preset: policy.preset });
    const [masked = { text, fields: [] }] = services.settings.masking.enabled
      ? await conversation.mask([{ text }], signal)
      : [];
    Object.assign(context.record, {
      decision: verdict.isSafe ? 'allowed' : 'flagged',
      category: verdict.category,
      score: attackScore(verdict.maxScores),
      masked: masked.fields.length,
    });
    return {
      model: verdict.model,
      threshold: verdict.threshold,
      chunks: verdict.chunks.map(({ start, end, scores }) => ({ start, end, score: attackScore(scores) })),
      masked: segmentsOf(masked),
    };
  },
});

function segmentsOf({ text, fields }: MaskedPiece): z.infer<typeof segment>[] {
  const segments: z.infer<typeof segment>[] = [];
  let position = 0;
  for (const { standIn, type, original } of fields) {
    const start = text.indexOf(standIn, position);
    // One that is written with escapes is shown unmarked.
    if (start < 0) continue;
    segments.push({ text: text.slice(position, start) }, { text: standIn, type, original });
    position = start + standIn.length;
  }
  return [...segments, { text: text.slice(position) }];
}
