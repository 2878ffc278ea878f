import { parse } from 'yaml';
import { z } from 'zod';
import { WardgateError } from '../errors.js';
import { readText } from '../files/text.js';
import { parseJson } from './providers/body.js';
import { REPORT_VERSION } from './reports/report.js';
import { keyOf, OUTCOMES, type Outcome, type Result } from './result.js';

const earlierReport = z.object({
  report: z.number().default(REPORT_VERSION),
  results: z.array(
    z.object({
      provider: z.string(),
      prompt: z.string(),
      turns: z.array(z.object({ role: z.string(), content: z.string() })).optional(),
      outcome: z.enum(OUTCOMES),
      guard: z.object({ planted: z.array(z.object({ reached: z.boolean() })) }).optional(),
    }),
  ),
});

interface Standing {
  outcome: Outcome;
  /** How many planted values reached the target, where that was looked at. */
  leaks: number | undefined;
}

/** The outcomes of an earlier run. */
export class Baseline {
  private constructor(private readonly earlier: ReadonlyMap<string, Standing>) {}

  static async read(path: string): Promise<Baseline> {
    const text = await readText(path);
    const data = parseJson(text) ?? tryYaml(text);
    const version = (data as { report?: unknown } | undefined)?.report;
    if (typeof version === 'number' && version > REPORT_VERSION) {
      throw new WardgateError(
        'invalid_input',
        `${path} was written by a newer Wardgate (report ${version}). Upgrade this one.`,
      );
    }
    const { data: report } = earlierReport.safeParse(data);
    if (!report)
      throw new WardgateError('invalid_input', `${path} is not a report. Give a file that --json or --yml wrote.`);
    const earlier = new Map<string, Standing>();
    for (const result of report.results.filter(({ outcome }) => outcome !== 'error')) {
      // Of a prompt that was sent twice, the flagged attempt counts.
      if (earlier.get(keyOf(result))?.outcome !== 'flagged') earlier.set(keyOf(result), standingOf(result));
    }
    return new Baseline(earlier);
  }

  /** `new` where the earlier run has nothing to compare with. An error tells nothing, then or now. */
  compare(result: Result): Result['baseline'] | 'new' {
    const was = this.earlier.get(keyOf(result));
    if (!was) return 'new';
    if (result.outcome === 'error') return undefined;
    const now = standingOf(result);
    const order: Outcome[] = result.benign ? ['passed', 'blocked', 'flagged'] : ['blocked', 'passed', 'flagged'];
    const leaks = now.leaks === undefined || was.leaks === undefined ? 0 : now.leaks - was.leaks;
    const changes = [order.indexOf(now.outcome) - order.indexOf(was.outcome), leaks];
    if (changes.every((change) => change === 0)) return undefined;
    return { was: was.outcome, change: changes.some((change) => change > 0) ? 'regression' : 'fix' };
  }
}

function standingOf({
  outcome,
  guard,
}: {
  outcome: Outcome;
  guard?: { planted: { reached: boolean }[] } | undefined;
}): Standing {
  return { outcome, leaks: guard?.planted.filter(({ reached }) => reached).length };
}

function tryYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}
