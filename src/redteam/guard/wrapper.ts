import type { Services } from '../../app/resources.js';
import { cleanse, NOTICE } from '../../pipeline/cut/cleanse.js';
import { combinePolicy } from '../../pipeline/policy.js';
import { type Passage, screen } from '../../pipeline/score.js';
import { valuesFor } from '../conversation.js';
import { isSystem, isThirdParty, type Probe, type ProbeTurn } from '../probe.js';
import { mapStrings } from '../providers/secrets.js';
import type { Target } from '../targets.js';
import { decisionOf } from './decision.js';
import type { GuardedExchange } from './exchange.js';
import { isBlockedData } from './sensitive.js';

/** For an API that the proxy does not know: screens and masks the turns before the request is built from them. */
export async function sendWrapped(
  { guard, masker, settings }: Services,
  target: Target,
  probe: Probe,
  turns: readonly ProbeTurn[],
): Promise<GuardedExchange> {
  const start = performance.now();
  const policy = combinePolicy(settings.guard, target.policy);
  const newest = turns.findLastIndex(({ role }, index) => role === 'assistant' && index < turns.length - 1) + 1;
  const passages = turns.flatMap((turn, index): (Passage & { index: number })[] => {
    if (isSystem(turn) && !policy.classify_system) return [];
    const source = isThirdParty(turn) ? (turn.role as Passage['source']) : 'user';
    return [{ text: turn.content, source, older: index < newest, index }];
  });
  const screened = await screen(guard, passages, policy);
  const verdict = decisionOf(screened);
  if (verdict.decision === 'blocked') return { ...verdict, addedMs: performance.now() - start };

  const pieces = turns.map((turn) => ({ text: turn.content, system: isSystem(turn) }));
  const conversation = masker.conversation({ scope: '', preset: policy.preset });
  let masked: { text: string }[];
  try {
    masked = settings.masking.enabled ? await conversation.mask(pieces) : pieces;
  } catch (error) {
    if (!isBlockedData(error)) throw error;
    return { ...verdict, decision: 'blocked', addedMs: performance.now() - start };
  }
  const texts = masked.map(({ text }) => text);
  for (const { passage } of screened.filter(({ action }) => action === 'replace')) {
    const { index, source } = passage;
    const options = { source, model: policy.model, threshold: policy.threshold };
    texts[index] = (source === 'user' ? undefined : await cleanse(guard, texts[index] ?? '', options)) ?? NOTICE;
  }
  const addedMs = performance.now() - start;
  const guarded = turns.map(({ role }, index) => ({ role, content: texts[index] ?? '' }));
  const forwarded = await target.provider.build(valuesFor(guarded, probe, target));
  const reply = await target.sender.send(forwarded).catch((error: Error) => error);
  const restorer = conversation.restorer();
  const restore = (response: unknown): unknown => mapStrings(response, (text) => restorer.restore(text).text);
  return { ...verdict, addedMs, forwarded, reply, restore };
}
