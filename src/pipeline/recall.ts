import type { Field, Turn } from '../content/content.js';
import { extend } from '../extend.js';
import { inLanes } from '../fair/in-lanes.js';
import { JsonDocument } from '../wire/json-document.js';
import type { Parts } from './parts.js';
import { findRefusals, type Refusals } from './refused-turns.js';
import { type RelayedText, type Replayed, splitAcross } from './relayed-texts.js';
import type { GuardRequest } from './request.js';

export interface Recalled extends GuardRequest {
  /** The fields that the model wrote and we relayed, with what it wrote. */
  relayed: ReadonlyMap<Field, Replayed>;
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
  const relayed = new Map<Field, Replayed>();
  const refusals = await findRefusals(request, parts);
  for (const [field, text] of refusals.withheld) relayed.set(field, { text, uses: [] });
  if (!request.expectedReply) return extend(request, { relayed, relayScope, refusals });

  const fields = request.fields.filter(({ turn, owner }) => turn?.fromAssistant && owner !== 'label');
  for (const field of provider.checksSignatures ? fields : []) {
    if (field.kind === 'signed') relayed.set(field, { text: field.text, uses: [] });
  }
  // A signed text is looked up too, for the meaning of its stand-ins.
  const runs = runsOf(
    fields.filter(({ kind }) => kind !== 'signed'),
    turns,
  ).concat(fields.filter(({ kind }) => kind === 'signed').map((field) => [field]));
  // The reply will need the vault, and by then the provider has been paid.
  if (runs.length === 0) await relayedTexts.checkReachable();
  const note = (run: readonly Field[], found: RelayedText | undefined): void => {
    if (!found || (run[0]?.json && !JsonDocument.tryParse(found.text))) return;
    const whole = run.length > 1 ? { fields: run, text: found.text } : undefined;
    for (const [field, text] of splitAcross(run, found.text)) {
      relayed.set(field, { text: field.kind === 'signed' ? field.text : text, uses: found.uses, run: whole });
    }
  };
  const { budget, signal } = request;
  const notAtHand: Field[][] = [];
  for (const run of runs) {
    if (budget?.mustGiveWay) await budget.giveWay(signal);
    const found = relayedTexts.atHand(relayScope, textOf(run));
    if (found) note(run, found);
    else notAtHand.push(run);
  }
  const lookUp = async (run: readonly Field[]): Promise<void> => {
    if (budget?.mustGiveWay) await budget.giveWay(signal);
    note(run, await relayedTexts.recall(relayScope, textOf(run)));
  };
  await inLanes(notAtHand, lookUp, LOOKUPS_AT_ONCE);
  return extend(request, { relayed, relayScope, refusals });
}

function textOf(run: readonly Field[]): string {
  return run.reduce((joined, { text }) => joined + text, '');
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
