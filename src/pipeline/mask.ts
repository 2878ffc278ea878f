import type { Reference } from '../dialects/dialect.js';
import type { Conversation, Mapping } from '../mask/types.js';
import type { Masked, Routed } from '../proxy/exchange.js';
import type { ProxyParts } from '../proxy/proxy.js';
import { type ChainOwner, type Chains, ownerOf } from './chains.js';
import { writeTexts } from './cut/cut.js';
import { maskFields } from './mask-fields.js';

/** Swaps sensitive values for stand-ins, going on from the stored conversation that the request builds on. */
export async function mask(exchange: Routed, { services, chains }: ProxyParts): Promise<Omit<Masked, keyof Routed>> {
  const { res, context, content, endpoint, policy, pathId, upstream } = exchange;
  const request = content.document?.root;
  const wantsJson = Boolean(request && endpoint?.wantsJson?.(request));
  const options = { scope: context.caller.tenant, preset: policy.preset };
  if (!services.settings.masking.enabled) {
    await writeTexts(exchange, services, new Map());
    return { conversation: services.masker.conversation(options), wantsJson, chain: undefined };
  }

  const owner = ownerOf(exchange, upstream);
  const references = endpoint?.references?.(request, pathId) ?? [];
  const known = (await Promise.all(references.map((reference) => chains.load(owner, reference)))).flat();
  const conversation = services.masker.conversation({ ...options, known });
  const { texts, counts } = await maskFields(content.fields, content.replays, conversation, context.signal);
  await writeTexts(exchange, services, texts);
  for (const [type, count] of counts) services.metrics.masked.inc({ type }, count);
  context.record.masked = [...counts.values()].reduce((sum, count) => sum + count, 0);
  res.setHeader('x-wardgate-masked', context.record.masked);
  if (!request) return { conversation, wantsJson, chain: undefined };

  // Saved before forwarding, since the provider may keep the text even if we never see its reply.
  const extended = references.filter(({ kind }) => kind === 'conversation');
  for (const reference of extended) await chains.save(owner, reference, conversation.added());
  const stores = endpoint?.stores?.(request) ?? false;
  return { conversation, wantsJson, chain: chainOf(chains, owner, { references, stores, known, conversation }) };
}

/** Made apart from `mask`, so that what lives as long as the reply does not hold the request's body. */
function chainOf(
  chains: Chains,
  owner: ChainOwner,
  request: { references: Reference[]; stores: boolean; known: Mapping[]; conversation: Conversation },
): Masked['chain'] {
  const { references, stores, known, conversation } = request;
  return {
    accepted: () => Promise.all(references.map((reference) => chains.mark(owner, reference))),
    async link(reference) {
      if (!(stores || reference.kind === 'summary') || references.some(({ id }) => id === reference.id)) return;
      await chains.save(owner, reference, distinct([...known, ...conversation.added()]));
      await chains.mark(owner, reference);
    },
  };
}

/** Several stored items may hold the same mapping, and the last is the newest. */
function distinct(mappings: readonly Mapping[]): Mapping[] {
  return [...new Map(mappings.map((mapping) => [`${mapping.type}\n${mapping.standIn}`, mapping])).values()];
}
