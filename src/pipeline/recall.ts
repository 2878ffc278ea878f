import pMap from 'p-map';
import type { Field, Turn } from '../content/find-texts.js';
import { JsonDocument } from '../wire/json-document.js';
import type { Parts } from './parts.js';
import { findRefusals, type Refusals } from './refused-turns.js';
import type { RelayedText } from './relayed-texts.js';
import type { GuardRequest } from './request.js';

export interface Recalled extends GuardRequest {
  /** The fields that the model wrote and we relayed, with what it wrote. */
  relayed: ReadonlyMap<Field, RelayedText>;
  /** Stand-ins in one scope are interchangeable. A reply sent on to another provider or preset is masked anew. */
  relayScope: string;
  refusals: Refusals;
}

const LOOKUPS_AT_ONCE = 128;

/** Finds the texts of assistant turns that we relayed ourselves. */
export async function recall(request: GuardRequest, parts: Parts): Promise<Recalled> {
  const { relayedTexts, settings } = parts;
  const { tenant, provider, policy, turns } = request;
  const relayScope = JSON.stringify([tenant, provider.label, settings.masking.enabled && (policy.preset ?? '')]);
  const relayed = new Map<Field, RelayedText>();
  const refusals = await findRefusals(request, parts);
  for (const [field, text] of refusals.withheld) relayed.set(field, { text, uses: [] });
  if (!request.expectedReply) return { ...request, relayed, relayScope, refusals };

  const fields = request.fields.filter(({ turn, owner }) => turn?.fromAssistant && owner !== 'label');
  for (const field of provider.checksSignatures ? fields : []) {
    if (field.kind === 'signed') relayed.set(field, { text: field.text, uses: [] });
  }
  const runs = runsOf(
    fields.filter((field) => !relayed.has(field)),
    turns,
  );
  // The reply will need the vault, and by then the provider has been paid.
  if (runs.length === 0) await relayedTexts.checkReachable();
  await pMap(
    runs,
    async (run) => {
      if (request.budget?.mustGiveWay) await request.budget.giveWay(request.signal);
      const found = await relayedTexts.recall(relayScope, run.map(({ text }) => text).join(''));
      if (!found || (run[0]?.json && !JsonDocument.tryParse(found.text))) return;
      for (const [field, piece] of splitAcross(run, found)) relayed.set(field, piece);
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
  return { ...request, relayed, relayScope, refusals };
}

function runsOf(fields: readonly Field[], turns: readonly Turn[]): Field[][] {
  const runs: Field[][] = [];
  for (const field of fields) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    // A chunk whose text was all held back becomes a turn with nothing in it.
    const continues =
      field.run !== undefined &&
      field.run === last?.run &&
      turns.slice(last.turn?.index, field.turn?.index).every((turn) => turn.fromAssistant);
    if (run && continues) run.push(field);
    else runs.push([field]);
  }
  return runs;
}

/** Cuts the model's text into as many pieces as the client has. Where the cuts fall does not matter to the model. */
function splitAcross(run: readonly Field[], { text, uses }: RelayedText): [Field, RelayedText][] {
  let start = 0;
  return run.map((field, index) => {
    const after = run.length - 1 - index;
    let end = after === 0 ? text.length : Math.max(start, Math.min(start + field.text.length, text.length - after));
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++;
    const piece = { text: text.slice(start, end), uses: index === 0 ? uses : [] };
    start = end;
    return [field, piece];
  });
}
