import type { z } from 'zod';
import { checkLength } from '../content/limits.js';
import { type Call, operation } from '../http/operation.js';
import type { Mapping } from '../mask/types.js';
import type { ContextOptions } from '../pipeline/contexts.js';
import { dehaskReply, dehaskRequest, haskReply, haskRequest, rulesReply } from './schemas.js';

function optionsOf({ context, policy }: Call): ContextOptions {
  const { caller, signal, budget, observer } = context;
  return { owner: caller.keyId, preset: policy.preset, signal, budget, observer };
}

/** Each pair once, in the order of its first use. */
function toFields(mappings: readonly Mapping[]): z.infer<typeof haskReply>['fields'] {
  const distinct = new Map(mappings.map((mapping) => [`${mapping.standIn}\n${mapping.original}`, mapping]));
  return [...distinct.values()].map(({ original, standIn, type }) => ({
    original_value: original,
    masked_value: standIn,
    type,
  }));
}

export const haskOperations = [
  operation({
    name: 'hask',
    paths: ['/hask', '/api/data/hask'],
    summary: 'Swap secrets and personal data for stand-ins',
    request: haskRequest,
    reply: haskReply,
    async run({ text, context_id }, call) {
      checkLength([text], call.settings.limits);
      const masked = await call.pipeline.contexts.mask(text, context_id || undefined, optionsOf(call));
      return { output: masked.text, context_id: masked.id, fields: toFields(masked.fields) };
    },
  }),
  operation({
    name: 'dehask',
    paths: ['/dehask', '/api/data/dehask'],
    summary: "Put a context's real values back in a text",
    request: dehaskRequest,
    reply: dehaskReply,
    async run({ text, context_id }, call) {
      checkLength([text], call.settings.limits);
      const restored = await call.pipeline.contexts.restore(text, context_id, optionsOf(call));
      return { output: restored.text, fields: toFields(restored.fields) };
    },
  }),
  operation({
    name: 'hask_rules',
    paths: ['/api/data/hask/rules'],
    summary: 'List the active recognisers',
    reply: rulesReply,
    run: (_, { pipeline, policy }) => ({ rules: pipeline.masker.rules(policy.preset) }),
  }),
];
