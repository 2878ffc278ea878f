import type { Field } from '../../../content/content.js';
import type { Recalled } from '../../recall.js';
import type { RelayedTexts } from '../../relayed-texts.js';
import { LEAK_NOTICE } from './recital.js';

/** Where the whole of a signed text is remembered, under what the client got of it. */
export function stoppedScope(relayScope: string): string {
  return `${relayScope} stopped`;
}

/** The provider refuses signed reasoning that we cut short, so it gets back all that its model wrote. */
export async function stoppedReasoningOf(
  { fields, relayScope }: Recalled,
  relayedTexts: RelayedTexts,
): Promise<[Field, string][]> {
  const whole: [Field, string][] = [];
  for (const field of fields) {
    if (field.kind !== 'signed' || !field.text.endsWith(LEAK_NOTICE)) continue;
    const found = await relayedTexts.recall(stoppedScope(relayScope), field.text);
    if (found) whole.push([field, found.text]);
  }
  return whole;
}
