import { isCollection, parseDocument } from 'yaml';
import type { Range } from '../../wire/ranges.js';
import { splice } from '../../wire/splice.js';

/** Fixed, so that a conversation reaches the provider the same on every turn. */
export const NOTICE = '[removed by the security gateway]';

/** Parsing YAML is slow, and nothing can interrupt it. */
const LONGEST_YAML = 100_000;
const BEFORE_A_VALUE = /[:-]\s+$/;

/** The notice for each cut. In YAML, a value that begins with `[` is a list, so there something must go before it. */
export function noticesFor(text: string, cuts: readonly Range[]): string[] {
  const plain = cuts.map(() => NOTICE);
  const opensValue = cuts.map(({ start }) => BEFORE_A_VALUE.test(text.slice(Math.max(0, start - 80), start)));
  if (!opensValue.includes(true) || text.length > LONGEST_YAML || !isYaml(text)) return plain;
  const edits = cuts.map((cut) => ({ ...cut, text: NOTICE }));
  return isYaml(splice(text, edits)) ? plain : opensValue.map((opens) => (opens ? `… ${NOTICE}` : NOTICE));
}

function isYaml(text: string): boolean {
  const { errors, contents } = parseDocument(text, { uniqueKeys: false, prettyErrors: false });
  return errors.length === 0 && isCollection(contents);
}
