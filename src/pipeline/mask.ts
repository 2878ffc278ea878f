import type { Field } from '../content/content.js';
import { extend } from '../extend.js';
import type { Conversation, Mapping } from '../mask/types.js';
import { Chain, type Reference, type StoredState } from './chains.js';
import type { Cleared } from './decide.js';
import { type MaskedField, maskFields } from './mask-fields.js';
import type { Parts } from './parts.js';
import { passingPdfs } from './pdfs.js';
import type { Replayed } from './relayed-texts.js';
import { ChainNotes } from './reply/chain-notes.js';
import { openReplyGuard } from './reply/open-guard.js';
import { stoppedReasoningOf } from './reply/prompt-leak/stopped-reasoning.js';
import { secretOf } from './reply/prompt-leak/system-prompt.js';
import type { ReplyGuard } from './reply-guard.js';

export interface Masked extends Cleared {
  /** The text to send for each field. Where masking is off, it has only the relayed ones. */
  maskedTexts: ReadonlyMap<Field, string>;
  /** How the fields that are to be cut were masked. */
  maskedToCut: ReadonlyMap<Field, MaskedField>;
  /** Each value that was replaced, repeats included. Undefined where masking is off. */
  replaced: readonly Mapping[] | undefined;
  /** The values in the PDFs that go on as they came, where there are such PDFs. */
  unmasked?: readonly Mapping[];
  replyGuard: ReplyGuard;
}

type Texts = Pick<Masked, 'maskedToCut' | 'replaced' | 'unmasked'> & { maskedTexts: Map<Field, string> };

/** Swaps sensitive values for stand-ins, going on from the stored conversation that the request builds on. */
export async function mask(request: Cleared, parts: Parts): Promise<Masked> {
  const { masker, chains, relayedTexts, settings } = parts;
  const { tenant, policy, stored, toCut, budget } = request;
  const { enabled } = settings.masking;
  const chain = enabled && stored ? await Chain.open(chains, stored) : undefined;
  const conversation = masker.conversation({ scope: tenant, preset: policy.preset, known: chain?.known, budget });
  const notes = stored && new ChainNotes(chains, stored);
  const guardOfStored = stored && !stored.sendsText ? guardsOfStored(request, stored, parts) : undefined;
  const replyGuard = await openReplyGuard(request, parts, { conversation, chain, notes, guardOfStored });

  // A text that is about to be cut no longer goes back as the model wrote it.
  const relayed =
    toCut.size === 0 ? request.relayed : new Map([...request.relayed].filter(([field]) => !toCut.has(field)));
  const texts = enabled ? await maskTexts(request, relayed, conversation, parts) : relayedOnly(relayed);
  // Saved before forwarding, since the provider may keep the text even if we never see its reply.
  if (stored?.sendsText) await chain?.extend(conversation);

  replyGuard.notePrompt(await secretOf(request, texts.maskedTexts, notes));
  for (const [field, text] of await stoppedReasoningOf(request, relayedTexts)) texts.maskedTexts.set(field, text);
  return extend(request, { replyGuard, ...texts });
}

async function maskTexts(
  request: Cleared,
  relayed: ReadonlyMap<Field, Replayed>,
  conversation: Conversation,
  { masker }: Parts,
): Promise<Texts> {
  const { fields, toCut, observer } = request;
  await request.searching;
  const pdfs = await passingPdfs(request, masker);
  const editable = fields.filter((field) => !pdfs.fields.has(field));
  const { texts, kept, replaced } = await maskFields(editable, relayed, conversation, toCut, request);
  observer.masked?.(replaced);
  const unmasked = pdfs.fields.size > 0 ? pdfs.values : undefined;
  if (unmasked) observer.unmasked?.(unmasked);
  return { maskedTexts: texts, maskedToCut: kept, replaced, unmasked };
}

/** Even where masking is off, a reply may have had cut texts put back. */
function relayedOnly(relayed: ReadonlyMap<Field, Replayed>): Texts {
  const maskedTexts = new Map([...relayed].map(([field, { text }]) => [field, text]));
  return { maskedTexts, maskedToCut: new Map(), replaced: undefined };
}

/** Only for a request without texts, since the function keeps the request for as long as its reply lasts. */
function guardsOfStored(request: Cleared, stored: StoredState, parts: Parts): (item: Reference) => Promise<ReplyGuard> {
  return async (item) =>
    (await mask({ ...request, stored: { ...stored, references: [item] }, budget: undefined }, parts)).replyGuard;
}
