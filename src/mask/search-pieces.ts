import { WardgateError } from '../errors.js';
import type { FoundSpans, Search, SpanFinder } from './find/finder.js';
import { secondLook } from './in-context.js';
import { actionFor, type MaskingPolicy } from './policy.js';
import { publicType } from './span-types.js';
import type { Piece } from './types.js';

/** The values of each piece, in its place in the request. Rejects if one is of a blocked type. */
export async function searchPieces(
  finder: SpanFinder,
  pieces: readonly Piece[],
  search: Search,
): Promise<FoundSpans[]> {
  const found = await finder.find(pieces, search);
  refuseBlocked(found, search.policy);
  if (!pieces.some(({ definition, follows }) => definition || follows)) return found;
  const looks = await search.budget.map(
    [...pieces.entries()],
    ([index, piece]) => secondLook(piece, (found[index] as FoundSpans).spans),
    search.signal,
  );
  const probed = await finder.find(
    looks.flatMap((look) => look?.probes ?? []),
    search,
  );
  let next = 0;
  for (const [index, look] of looks.entries()) {
    if (!look) continue;
    const spans = look.settle(probed.slice(next, next + look.probes.length));
    found[index] = { id: `${found[index]?.id} ${JSON.stringify(spans)}`, spans };
    next += look.probes.length;
  }
  refuseBlocked(found, search.policy);
  return found;
}

function refuseBlocked(found: readonly FoundSpans[], policy: MaskingPolicy): void {
  const blocked: string[] = [];
  for (const { spans } of found) {
    for (const span of spans) {
      const type = publicType(span.type);
      if (actionFor(policy, type) === 'block' && !blocked.includes(type)) blocked.push(type);
    }
  }
  if (blocked.length === 0) return;
  throw new WardgateError(
    'sensitive_data_blocked',
    `The text holds data that may not be sent: ${blocked.join(', ')}. Remove it, or change masking.types.`,
  );
}
