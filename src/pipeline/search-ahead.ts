import { hasCompany } from '../fair/company.js';
import { INLINE_LIMIT } from '../mask/find/finder.js';
import { mayBeJson } from '../wire/json-document.js';
import type { Parts } from './parts.js';
import type { Recalled } from './recall.js';

/** Beyond this, to score and to search at once would take too much memory. */
const MOST_CHARACTERS = 500_000;

/**
 * Has the long texts searched for values while they are scored, since other threads do that. Masking waits for it,
 * and then finds the results in the masker's cache.
 */
export function searchAhead(request: Recalled, { masker, settings }: Parts): Promise<void> | undefined {
  const { fields, relayed, policy, budget, signal } = request;
  const long = fields.filter(
    (field) =>
      field.text.length > INLINE_LIMIT && field.kind !== 'signed' && !relayed.has(field) && !mayBeJson(field.text),
  );
  const length = long.reduce((sum, { text }) => sum + text.length, 0);
  if (length === 0 || length > MOST_CHARACTERS || !settings.masking.enabled) return undefined;
  // Beside other tenants, a large request is not given the second core that this would use.
  if (hasCompany(budget?.tenant ?? '')) return undefined;
  const searching = masker.search(long, { preset: policy.preset, budget }, signal);
  // A request that is blocked first never asks.
  searching.catch(() => {});
  return searching;
}
