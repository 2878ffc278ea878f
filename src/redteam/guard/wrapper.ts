import { contentOfMessages } from '../../content/messages.js';
import type { Owner } from '../../content/shape.js';
import type { Observer } from '../../pipeline/observer.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { valuesFor } from '../conversation.js';
import { isSystem, type Probe, type ProbeTurn } from '../probe.js';
import { mapStrings } from '../providers/secrets.js';
import type { Target } from '../targets.js';
import { type GuardedExchange, summaryOf } from './exchange.js';
import { callerOf } from './trial.js';

/** For an API that the proxy does not know: runs the pipeline on the turns, before the request is built from them. */
export async function sendWrapped(
  pipeline: Pipeline,
  target: Target,
  probe: Probe,
  turns: readonly ProbeTurn[],
  observer: Observer,
): Promise<GuardedExchange> {
  const start = performance.now();
  const content = contentOfMessages(turns.map((turn) => ({ owner: ownerOf(turn), text: turn.content })));
  const result = await pipeline.run({ ...content, needsScoring: true, ...callerOf(pipeline, target), observer });
  const summary = { ...summaryOf(result.ruling), addedMs: performance.now() - start };
  if (result.blocked) return summary;

  const edited = content.fields.map((field) => result.edits.get(field));
  const guarded = turns.map(({ role, content }, index) => ({ role, content: edited[index] ?? content }));
  const forwarded = await target.provider.build(valuesFor(guarded, probe, target));
  const reply = await target.sender.send(forwarded).catch((error: Error) => error);
  const restore = (response: unknown): unknown => mapStrings(response, (text) => result.replyGuard.restoreText(text));
  return { ...summary, forwarded, reply, restore };
}

function ownerOf(turn: ProbeTurn): Owner {
  const { role } = turn;
  if (isSystem(turn)) return 'system';
  return role === 'assistant' || role === 'tool' || role === 'document' ? role : 'user';
}
