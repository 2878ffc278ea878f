import { WardgateError } from '../errors.js';
import { Budget } from '../fair/budget.js';
import { MaskingConversation } from './conversation.js';
import { activeRecognisers } from './find/find-spans.js';
import { SpanFinder } from './find/finder.js';
import { Ledger } from './ledger.js';
import { PieceCache } from './piece-cache.js';
import { actionFor, type MaskingPolicy, resolvePolicy } from './policy.js';
import { RestingChats } from './resting-chats.js';
import { PRESET_NAMES } from './settings.js';
import { scopeKey } from './stand-ins/keyed-random.js';
import type { Masker, MaskerOptions } from './types.js';

export function createMasker({ settings, secret }: MaskerOptions): Masker {
  const policies = new Map<string, MaskingPolicy>(PRESET_NAMES.map((name) => [name, resolvePolicy(settings, name)]));
  const finder = new SpanFinder(settings);
  const cache = new PieceCache();
  const resting = new RestingChats();
  const redacts = Object.values(settings.types).includes('redact');

  /** Most requests are of the same tenant as the one before. */
  let last: { scope: string; key: string } | undefined;

  function keyOf(scope: string): string {
    if (last?.scope !== scope) last = { scope, key: scopeKey(secret, scope) };
    return last.key;
  }

  function policyFor(preset: string = settings.preset): MaskingPolicy {
    const policy = policies.get(preset);
    if (policy) return policy;
    throw new WardgateError('invalid_request', `Unknown masking preset. Use one of ${PRESET_NAMES.join(', ')}.`);
  }

  return {
    conversation({ scope, preset, known = [], budget = new Budget() }) {
      const policy = policyFor(preset);
      // The cache knows neither of earlier mappings nor of redacted values, which are not to be kept.
      const origin = known.length === 0 && !redacts ? `${policy.preset} ${scope.length} ${scope}` : undefined;
      return new MaskingConversation({
        ledger: new Ledger(() => keyOf(scope), known),
        finder,
        policy,
        cache,
        resting,
        budget,
        origin,
      });
    },
    async search(pieces, { preset, budget = new Budget() }, signal) {
      await finder.find(pieces, { policy: policyFor(preset), budget, signal });
    },
    rules(preset) {
      const policy = policyFor(preset);
      return activeRecognisers(policy)
        .flatMap(({ name, types, description }) =>
          types.map((type) => ({ name, type, action: actionFor(policy, type), description })),
        )
        .filter(({ action }) => action !== 'off');
    },
    close: () => finder.close(),
  };
}
