import { loadJq } from 'jq-wasm';
import { serveTasks } from '../providers/scripts/timed-worker.js';

export interface JqTask {
  expression: string;
  /** Without inputs the expression is only compiled. */
  inputs: unknown[];
}

export interface JqAnswer {
  matches: (boolean | { error: string })[];
  /** The type of a value that was ranked against a number, if any was. */
  mismatch: string | undefined;
}

const COMPARISONS = { _greater: '>', _greatereq: '>=', _less: '<', _lesseq: '<=' };

/** jq compiles `a > b` to `_greater(a; b)`. Each is wrapped, so that it tells when only one side is a number. */
const WATCHFUL_COMPARISONS = Object.keys(COMPARISONS)
  .map(
    (name) =>
      `def ${name}(a; b): b as $b | a as $a | ([$a, $b | type] - ["number"]) as $others | ` +
      `($others | select(length == 1) | {mismatch: .[0]} | debug | empty), ([$a, $b] | ${name}_plain);`,
  )
  .join(' ');
const PLAIN_COMPARISONS = Object.entries(COMPARISONS)
  .map(([name, operator]) => `def ${name}_plain: .[0] ${operator} .[1];`)
  .join(' ');

const jq = await loadJq();

// Compiling is nearly all of jq's cost, so one call takes many inputs.
serveTasks(({ expression, inputs }: JqTask): JqAnswer => {
  const test = `try ([${expression}\n] | any) catch {error: (if type == "string" then . else tojson end)}`;
  const program = `${PLAIN_COMPARISONS} ${WATCHFUL_COMPARISONS} .[] | ${test}`;
  const { stdout, stderr, exitCode } =
    inputs.length === 0 ? jq.raw('', ` ${expression}`, ['-c']) : jq.raw(JSON.stringify(inputs), program, ['-c']);
  const lines = stdout.split('\n').filter(Boolean);
  if (exitCode !== 0 || lines.length !== inputs.length) {
    throw new Error(
      stderr
        .replace(/^jq: (?:error:? )?/, '')
        .split('\n')[0]
        ?.replace(/ at <top-level>.*/, '') || 'it halted',
    );
  }
  return { matches: lines.map((line) => JSON.parse(line)), mismatch: /"mismatch":"(\w+)"/.exec(stderr)?.[1] };
});
