import { mayBeJson } from '../wire/json-document.js';
import type { Parts } from './parts.js';
import type { Recalled } from './recall.js';

/** A shorter text is searched on the main thread, so nothing would be gained. */
const SHORTEST = 16_000;

/**
 * Has the long texts searched for values while they are scored, since other threads do that. Masking waits for it,
 * and then finds the results in the masker's cache.
 */
export function searchAhead(request: Recalled, { masker, settings }: Parts): Promise<void> | undefined {
  const { fields, relayed, policy, budget, signal } = request;
  const long = fields.filter(
    (field) => field.text.length > SHORTEST && field.kind !== 'signed' && !relayed.has(field) && !mayBeJson(field.text),
  );
  if (long.length === 0 || !settings.masking.enabled) return undefined;
  const searching = masker.search(long, { preset: policy.preset, budget }, signal);
  // A request that is blocked first never asks.
  searching.catch(() => {});
  return searching;
}
