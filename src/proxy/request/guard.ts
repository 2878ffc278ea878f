import type { Response } from 'express';
import { countMedia } from '../../content/content.js';
import { nextRound } from '../../fair/next-round.js';
import { setDecision } from '../../http/request-context.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import { type Cleared, enforce, groundsOf, type Ruling } from '../../pipeline/decide.js';
import { formatLocation } from '../../pipeline/locate.js';
import type { Masked } from '../../pipeline/mask.js';
import type { Recalled } from '../../pipeline/recall.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Scored } from '../../pipeline/score.js';
import { shownScore } from '../../pipeline/verdict.js';
import type { Routed } from '../exchange.js';

// Each step here runs one stage of the pipeline, and tells the caller its result in the reply's headers.

/** Keeps a header well within what clients accept. */
const MAX_PATHS = 20;
const LONGEST_LOCATED = 1000;

export function checkUninspectable(exchange: Routed<GuardRequest>): Routed<GuardRequest> {
  const { res, endpoint, bytes, request, snapshot } = exchange;
  const unread = !endpoint && bytes.length > 0 ? new Map([['body', 1] as const]) : undefined;
  if (unread) request.observer.uninspected?.(unread, 'pass');
  const counts = [...(unread ?? countMedia(request.media))].map(([type, count]) => `${type}=${count}`);
  if (counts.length > 0) res.setHeader('x-wardgate-uninspected', counts.join(', '));
  snapshot.pipeline.checkUninspectable(request);
  return exchange;
}

export async function recall(exchange: Routed<GuardRequest>): Promise<Routed<Recalled>> {
  return { ...exchange, request: await exchange.snapshot.pipeline.recall(exchange.request) };
}

export async function score(exchange: Routed<Recalled>): Promise<Routed<Scored>> {
  const request = await exchange.snapshot.pipeline.score(exchange.request);
  await nextRound();
  return { ...exchange, request };
}

export async function decide(exchange: Routed<Scored>): Promise<Routed<Cleared>> {
  const decided = await exchange.snapshot.pipeline.decide(exchange.request);
  showRuling(exchange.res, decided.ruling);
  return { ...exchange, request: enforce(decided) };
}

export async function mask(exchange: Routed<Cleared>): Promise<Routed<Masked>> {
  const request = await exchange.snapshot.pipeline.mask(exchange.request);
  if (request.replaced) exchange.res.setHeader('x-wardgate-masked', request.replaced.length);
  if (request.unmasked) exchange.res.setHeader('x-wardgate-unmasked', request.unmasked.length);
  return { ...exchange, request };
}

export async function cut(exchange: Routed<Masked>): Promise<Routed<Guarded>> {
  return { ...exchange, request: await exchange.snapshot.pipeline.cut(exchange.request) };
}

function showRuling(res: Response, ruling: Ruling): void {
  const { decision, findings, worst } = ruling;
  if (!worst) return;
  const { category, warning } = worst.verdict;
  setDecision(res, decision);
  res.setHeader('x-wardgate-score', shownScore(worst.verdict));
  if (warning) res.setHeader('x-wardgate-warning', warning.replace(/[^ -~]/g, '?'));
  if (decision === 'allowed') return;
  const paths = new Set(findings.filter(({ action }) => action !== 'pass').map(({ passage }) => passage.path));
  res.setHeader('x-wardgate-category', category);
  res.setHeader('x-wardgate-flagged', [...paths].slice(0, MAX_PATHS).join(', '));
  const located = groundsOf(ruling).map(formatLocation);
  while (located.join(', ').length > LONGEST_LOCATED) located.pop();
  res.setHeader('x-wardgate-located', located.join(', '));
}
