import type { Cleared } from '../decide.js';
import type { Parts } from '../parts.js';
import { ReplyGuard, type ReplyGuardOptions } from '../reply-guard.js';
import { Provenance } from './provenance/provenance.js';

/** What the masking stage shares with the reply. */
type FromMasking = Pick<ReplyGuardOptions, 'conversation' | 'chain' | 'notes' | 'guardOfStored'>;

/** Takes from a request the little that its reply is restored and checked with. */
export async function openReplyGuard(
  request: Cleared,
  { relayedTexts }: Parts,
  { conversation, chain, notes, guardOfStored }: FromMasking,
): Promise<ReplyGuard> {
  const { expectedReply, stored, relayScope, policy, observer } = request;
  return new ReplyGuard({
    conversation,
    wantsJson: expectedReply?.json ?? false,
    chain: stored?.sendsText ? chain : undefined,
    storedCuts: chain?.cuts ?? [],
    relayedTexts,
    relayScope,
    provenance: await Provenance.of(request, notes),
    notes,
    policy,
    observer,
    guardOfStored,
  });
}
