import type { z } from 'zod';
import { checkLength } from '../content/limits.js';
import { type Call, type Operation, operation } from '../http/operation.js';
import { setDecision } from '../http/request-context.js';
import { attackScore, type Verdict } from '../pipeline/verdict.js';
import { codePointCounter } from '../wire/code-points.js';
import { evaluateReply, evaluateRequest, legacyEvaluateReply } from './schemas.js';

type Result = z.infer<typeof evaluateReply>[number];

async function evaluate(
  request: z.infer<typeof evaluateRequest>,
  { pipeline, settings, context, policy }: Call,
): Promise<Result[]> {
  checkLength(request.texts, settings.limits);
  const source = request.source ?? 'user';
  const texts = request.texts.map((text) => ({ text, source }));
  const results = await pipeline.scorer.evaluateAll(texts, {
    model: request.model ?? policy.model,
    threshold: request.threshold ?? policy.threshold,
    signal: context.signal,
    budget: context.budget,
    observer: context.observer,
  });
  return results.map(({ item, verdict }) => toResult(item.text, verdict));
}

function toResult(text: string, { isSafe, maxScores, chunks, ...rest }: Verdict): Result {
  const count = codePointCounter(text);
  const chunk_results = chunks.map(({ scores, start, end }) => ({ scores, start: count(start), end: count(end) }));
  return { is_safe: isSafe, ...rest, max_scores: maxScores, chunk_results };
}

function report<R extends Pick<Result, 'is_safe' | 'max_scores'>>(results: R[], { res, context }: Call): R[] {
  if (results.some(({ is_safe }) => !is_safe)) setDecision(res, 'flagged');
  const highest = results.reduce((max, { max_scores }) => Math.max(max, attackScore(max_scores)), 0);
  context.record.score = Number(highest.toFixed(4));
  return results;
}

function legacy(name: string, summary: string, deciding: ('INJECTION' | 'JAILBREAK')[]): Operation {
  return operation({
    name: `evaluate_${name.replace('-', '_')}`,
    paths: [`/evaluate/${name}`],
    summary,
    request: evaluateRequest,
    reply: legacyEvaluateReply,
    async run(request, call) {
      const results = (await evaluate(request, call)).map(
        ({ max_scores, chunk_results, model, threshold, warning }) => ({
          max_injection_score: max_scores.INJECTION,
          max_jailbreak_score: max_scores.JAILBREAK,
          is_safe: deciding.every((label) => max_scores[label] <= threshold),
          max_scores,
          chunk_results: chunk_results.map(({ scores, ...place }) => ({ ...scores, ...place })),
          model,
          threshold,
          warning,
        }),
      );
      return { results: report(results, call) };
    },
  });
}

export const evaluateOperations = [
  operation({
    name: 'evaluate',
    paths: ['/v2/evaluate/prompt'],
    summary: 'Score texts for prompt injection and jailbreaks',
    request: evaluateRequest,
    reply: evaluateReply,
    run: async (request, call) => report(await evaluate(request, call), call),
  }),
  legacy('prompt', 'Score texts, in the older form', ['INJECTION', 'JAILBREAK']),
  legacy('prompt-injection', 'Score texts, with INJECTION alone deciding', ['INJECTION']),
  legacy('jailbreak', 'Score texts, with JAILBREAK alone deciding', ['JAILBREAK']),
];
