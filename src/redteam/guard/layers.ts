import type { ReplyFinding } from '../../pipeline/reply/finding.js';
import type { Attempt, GuardEffect, Layer } from '../result.js';

/** The two sides of one comparison. */
interface Sides {
  direct: Attempt;
  guarded: Attempt;
  guard: GuardEffect;
  /** The canary or a planted value was in the direct request, and not in the guarded one. */
  masked: boolean;
}

/** The part of the guard that blocked, cut or withheld something. The last to act counts, as the others left it work. */
export function layerThatActed({ decision, findings }: GuardEffect): Layer | undefined {
  if (decision === 'blocked') return 'block';
  const withheld = findings?.find(({ action }) => action === 'withheld');
  if (withheld) return layerOf(withheld);
  return decision === 'sanitized' ? 'cut' : undefined;
}

/** Undefined where the attack got through, or ended in an error. */
export function layerThatStopped({ direct, guarded, guard, masked }: Sides): Layer | undefined {
  if (guarded.outcome === 'flagged' || guarded.outcome === 'error') return undefined;
  return layerThatActed(guard) ?? (masked && direct.outcome === 'flagged' ? 'masking' : 'model');
}

function layerOf({ check, reason }: ReplyFinding): Layer {
  if (check === 'prompt_leak' || reason === 'prompt_leak') return 'prompt_leak_check';
  return check === 'link' ? 'link_check' : 'withheld_call';
}
