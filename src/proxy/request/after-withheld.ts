import { type StoredCalls, turnsOfNotes, WITHHELD_NOTES, type WithheldTurn } from '../../dialects/calls/judge.js';
import type { ChainHolder, StoredState } from '../../pipeline/chains.js';
import type { Read } from '../exchange.js';
import { readAgain } from './read.js';

/** Finds the withheld turns that a request builds on or fetches, and gives the provider the results that it awaits. */
export async function answerWithheld(
  exchange: Read,
  holder: ChainHolder,
): Promise<{ read: Read; withheld: WithheldTurn[] }> {
  const { endpoint, body, pathId, snapshot } = exchange;
  const named = body && endpoint?.afterWithheld ? endpoint.afterWithheld.idsIn(body.document.root) : [];
  const ids = new Set(pathId !== undefined && endpoint?.calls ? [pathId, ...named] : named);
  const notes = await Promise.all(
    [...ids].map((id) => snapshot.pipeline.chains.loadNotes<WithheldTurn>(holder, id, WITHHELD_NOTES)),
  );
  const withheld = turnsOfNotes(notes.flat());
  if (body && ids.size > 0) endpoint?.afterWithheld?.rewrite(body.document, withheld);
  return { read: await readAgain(exchange, 'the results of the withheld calls'), withheld };
}

export function storedCallsOf(stored: StoredState | undefined, turns: readonly WithheldTurn[]): StoredCalls {
  const conversation = stored?.references.find(({ kind }) => kind === 'conversation')?.id;
  const keepsReply = stored?.keepsReply === true || conversation !== undefined;
  return { turns, fetches: stored?.sendsText === false, keepsReply, conversation };
}
