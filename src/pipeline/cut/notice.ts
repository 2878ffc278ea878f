import { afterYamlPreamble } from '../../detect/wrappers/quoted-strings.js';
import type { Range } from '../../wire/ranges.js';

/** Fixed, so that a conversation reaches the provider the same on every turn. */
export const NOTICE = '[removed by the security gateway]';

const FIRST_YAML_ENTRY = /^(?:- |(?:[\w.-]+|"[^"\n]*"|'[^'\n]*'):\s)/;
/** A list's dash, or a key with its value on the same line or indented on the next. */
const BEFORE_A_VALUE = /(?:(?:^|\n) *(?:- +)+|:(?: +| *\r?\n +))$/;
const CONTEXT = 80;

/**
 * The notice for each cut. In YAML, a value that begins with `[` is a list, so there something must go before it.
 * YAML is known by how it begins, since parsing it would stall the main thread.
 */
export function noticesFor(text: string, cuts: readonly Range[]): string[] {
  const isYaml = FIRST_YAML_ENTRY.test(afterYamlPreamble(text));
  const opensValue = ({ start }: Range): boolean =>
    BEFORE_A_VALUE.test(text.slice(Math.max(0, start - CONTEXT), start));
  return cuts.map((cut) => (isYaml && opensValue(cut) ? `… ${NOTICE}` : NOTICE));
}
