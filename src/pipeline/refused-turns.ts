import type { Field, Turn } from '../content/content.js';
import { WardgateError } from '../errors.js';
import { JsonDocument } from '../wire/json-document.js';
import type { Policy } from './combine-policy.js';
import { isJson } from './cut/inside-strings.js';
import { NOTICE } from './cut/notice.js';
import { maskFields } from './mask-fields.js';
import type { Parts } from './parts.js';
import type { GuardRequest } from './request.js';

/**
 * A chat front end sends a blocked message back as history, with our answer after it. The answer is known by its text
 * alone, which needs no record and never expires. To forge it gains nothing: more is removed, and never less.
 */
export interface Refusals {
  /** Our own answers, which are not scored. */
  answers: ReadonlySet<Field>;
  /** The turns that they answered. */
  turns: ReadonlySet<Turn | undefined>;
  /** The texts in those turns that hold a blocked type of data, with what is sent in their place. */
  withheld: ReadonlyMap<Field, string>;
}

const NO_REFUSALS: Refusals = { answers: new Set(), turns: new Set(), withheld: new Map() };

/** The text of the answer to a blocked request. */
export function blockAnswer({ block_message: message }: Policy, wantsJson: boolean): string {
  return wantsJson && !JsonDocument.tryParse(message) ? JSON.stringify({ error: message }) : message;
}

export async function findRefusals(request: GuardRequest, parts: Parts): Promise<Refusals> {
  const { fields, policy } = request;
  const texts = policy.on_block === 'reply' ? [false, true].map((json) => blockAnswer(policy, json).trim()) : [];
  const answers = new Set(fields.filter(({ owner, text }) => owner === 'assistant' && texts.includes(text.trim())));
  if (answers.size === 0) return NO_REFUSALS;
  const answering = new Set([...answers].map(({ turn }) => turn));
  const turns = new Set<Turn | undefined>();
  let refused = false;
  let goesOn = false;
  for (const turn of request.turns.toReversed()) {
    // At the very end, the same words are a prefill.
    if (turn.fromAssistant) refused = goesOn && answering.has(turn);
    else if (refused) turns.add(turn);
    goesOn ||= !turn.fromAssistant;
  }
  const suspects = fields.filter(({ turn, owner }) => turns.has(turn) && owner !== 'system');
  const withheld = new Map<Field, string>();
  if (await holdsBlockedData(suspects, request, parts)) {
    for (const field of suspects) {
      if (await holdsBlockedData([field], request, parts))
        withheld.set(field, isJson(field) ? JSON.stringify({ notice: NOTICE }) : NOTICE);
    }
  }
  return { answers, turns, withheld };
}

async function holdsBlockedData(fields: Field[], request: GuardRequest, { masker, settings }: Parts): Promise<boolean> {
  if (fields.length === 0 || !settings.masking.enabled) return false;
  const conversation = masker.conversation({
    scope: request.tenant,
    preset: request.policy.preset,
    budget: request.budget,
  });
  try {
    await maskFields(fields, new Map(), conversation, new Set(), request);
    return false;
  } catch (error) {
    if (error instanceof WardgateError && error.code === 'sensitive_data_blocked') return true;
    throw error;
  }
}
