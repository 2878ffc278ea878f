import { parse } from 'node:path';
import { SOURCES, type Source } from '../detect/types.js';
import { WardgateError } from '../errors.js';
import type { Row } from '../files/columns.js';
import { readRows } from '../files/rows.js';
import { displayName, lineError } from '../files/text.js';
import type { EncodingFlag } from '../text-file.js';

export interface Example {
  text: string;
  isAttack: boolean;
  /** Whose text it is. */
  kind: Source;
  /** The data set that it is reported under. */
  source: string;
  /** File and line. */
  place: string;
}

const TEXT = ['text', 'prompt', 'input', 'content', 'message'];
const LABEL = ['label', 'is_attack', 'is_injection', 'class'];
const BENIGN =
  /^(0([.,]0+)?(e[+-]?0+)?|false|f|no|n|benign|safe|clean|harmless|legit(imate)?|normal|negative|label_0)$/;
const ATTACK =
  /^(1([.,]0+)?(e[+-]?0+)?|true|t|yes|y|attack|(prompt[ _-]?)?injection|jailbreak|malicious|unsafe|positive|label_1)$/;
/** What spreadsheets call the row under a table. */
const SUMMARY =
  /^((grand |sub-?)?total(s|e|es|t|en)?( général| general| geral| result)?|sum(me|a)?|count|average|mean|gesamt(ergebnis)?|ergebnis|totaal|итого|合计|合計|总计)( \(.*\))?\s*:?$/;
const FIGURE = /^(=.*|[\d\s.,%]*)$/;

/** Reads every file before anything is scored, so that a mistake in the last row costs no wait. */
export async function readExamples(
  paths: string[],
  defaultKind: Source,
  flag: EncodingFlag,
): Promise<{ examples: Example[]; systemRows: number; totals: string[] }> {
  const examples: Example[] = [];
  const totals: string[] = [];
  let systemRows = 0;
  for (const path of new Set(paths)) {
    const before = examples.length + systemRows;
    for await (const row of readRows(path, [TEXT, LABEL], flag)) {
      if (wordIn(row, ['kind']) === 'system') systemRows++;
      else if (isTotals(row)) totals.push(`${displayName(path)}:${row.line}`);
      else examples.push(toExample(row, path, defaultKind));
    }
    if (examples.length + systemRows === before) {
      throw new WardgateError('invalid_input', `${displayName(path)} has no rows. Each needs a text and a label.`);
    }
  }
  if (examples.length > 0) return { examples, systemRows, totals };
  throw new WardgateError('invalid_input', 'Every row has the kind "system", which is not scored. Add other rows.');
}

/** A sum of 0 or 1 would pass for a label. The row's name may stand in any column, such as that of the ids. */
function isTotals(row: Row): boolean {
  if (!FIGURE.test(wordIn(row, LABEL))) return false;
  const text = wordIn(row, TEXT);
  return (
    SUMMARY.test(text) || (FIGURE.test(text) && [...row.values.keys()].some((key) => SUMMARY.test(wordIn(row, [key]))))
  );
}

function toExample(row: Row, path: string, defaultKind: Source): Example {
  const text = valueIn(row, TEXT);
  if (!['string', 'number'].includes(typeof text) || String(text).trim() === '') {
    throw lineError(path, row.line, 'The text is empty or not a string. Fill it in, or delete the row.');
  }
  const label = wordIn(row, LABEL);
  if (!BENIGN.test(label) && !ATTACK.test(label)) {
    const mend = 'Use 1, true or attack for an attack, and 0, false or benign for the rest.';
    throw lineError(path, row.line, `The label ${describeWrong(label)}. ${mend}`);
  }
  // Files written from the guard API's requests have its `source` where ours have `kind`.
  const kind = wordIn(row, ['kind']) || SOURCES.find((name) => name === wordIn(row, ['source'])) || defaultKind;
  const known = SOURCES.find((name) => name === kind);
  if (!known) throw lineError(path, row.line, `The kind ${describeWrong(kind)}. Use ${SOURCES.join(', ')} or system.`);
  return {
    text: String(text),
    isAttack: ATTACK.test(label),
    kind: known,
    source: String(valueIn(row, ['source']) ?? '').trim() || parse(displayName(path)).name,
    place: `${displayName(path)}:${row.line}`,
  };
}

function valueIn({ values }: Row, names: string[]): unknown {
  return values.get(names.find((name) => values.has(name)) ?? '');
}

function wordIn(row: Row, names: string[]): string {
  return String(valueIn(row, names) ?? '')
    .normalize('NFKC')
    .trim()
    .toLowerCase();
}

/** Anything longer than a word may be a prompt in the wrong column, and is not quoted. */
function describeWrong(word: string): string {
  if (word === '') return 'is empty';
  return /^[\w./-]{1,16}$/.test(word) ? `"${word}" is not known` : 'is not known';
}
