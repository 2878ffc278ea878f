import type { Field } from '../content/find-texts.js';
import type { Mapping } from '../mask/types.js';
import { Chain } from './chains.js';
import type { Cleared } from './decide.js';
import { maskFields } from './mask-fields.js';
import type { Parts } from './parts.js';
import { ReplyGuard } from './reply-guard.js';

export interface Masked extends Cleared {
  /** The text to send for each field. It is empty where masking is off. */
  maskedTexts: ReadonlyMap<Field, string>;
  /** Each value that was replaced, repeats included. Undefined where masking is off. */
  replaced: readonly Mapping[] | undefined;
  replyGuard: ReplyGuard;
}

/** Swaps sensitive values for stand-ins, going on from the stored conversation that the request builds on. */
export async function mask(request: Cleared, { masker, chains, relayedTexts, settings }: Parts): Promise<Masked> {
  const { fields, tenant, policy, stored, relayScope, toCut, observer, signal } = request;
  const { enabled } = settings.masking;
  const chain = enabled && stored ? await Chain.open(chains, stored) : undefined;
  const conversation = masker.conversation({ scope: tenant, preset: policy.preset, known: chain?.known });
  const replyGuard = new ReplyGuard({
    conversation,
    wantsJson: request.expectedReply?.json ?? false,
    chain: stored?.sendsText ? chain : undefined,
    relayedTexts,
    relayScope,
  });
  if (!enabled) return { ...request, maskedTexts: new Map(), replaced: undefined, replyGuard };

  // A text that is about to be cut no longer goes back as the model wrote it.
  const relayed = new Map([...request.relayed].filter(([field]) => !toCut.has(field)));
  const { texts, replaced } = await maskFields(fields, relayed, conversation, signal);
  observer.masked?.(replaced);
  // Saved before forwarding, since the provider may keep the text even if we never see its reply.
  if (stored?.sendsText) await chain?.extend(conversation);
  return { ...request, maskedTexts: texts, replaced, replyGuard };
}
