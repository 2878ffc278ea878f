import pMap from 'p-map';
import { type AttemptContext, attempt, subjectOf } from './attempt.js';
import type { Probe } from './probe.js';
import type { Prompts } from './prompts/prompts.js';
import type { Results } from './results.js';
import type { Target } from './targets.js';

interface Job {
  index: number;
  probe: Probe;
  target: Target | undefined;
}

interface Sending extends AttemptContext {
  prompts: Prompts;
  targets: readonly Target[];
  /** The next request need not wait for the last reply's verdict. jq is far cheaper on many replies at once. */
  runsAhead: boolean;
}

const MOST_UNJUDGED = 256;

/** Resolves when every attempt is done, or at once on an interruption: attempts under way are then dropped. */
export function sendAll(run: Sending, results: Results, advance: () => void): Promise<void> {
  const { prompts, targets, secrets, signal, runsAhead, options, plan } = run;
  const open = new Set<Promise<void>>();

  async function perform({ index, probe, target }: Job, onReply: () => void): Promise<void> {
    if (signal.aborted) return;
    const subject = subjectOf(probe, target, secrets);
    if (!results.recover(index, subject)) {
      const outcome = await attempt(probe, target, run, onReply);
      if (signal.aborted) return;
      if (outcome) results.add(index, Object.assign(subject, outcome));
      else results.skipped++;
    }
    advance();
  }

  return new Promise((finish, fail) => {
    /** Resolves when the next request may go, which can be before this attempt has been judged. */
    function start(job: Job): Promise<void> {
      return new Promise((next) => {
        const done = perform(job, () => runsAhead && open.size < MOST_UNJUDGED && next());
        open.add(done);
        done.then(() => open.delete(done) && next(), fail);
      });
    }
    signal.addEventListener('abort', () => finish());
    pMap(jobsOf(prompts, targets, signal), start, {
      concurrency: options.concurrency ?? plan.settings.redteam.concurrency,
    })
      .then(() => Promise.all(open))
      .then(() => finish(), fail);
  });
}

async function* jobsOf(prompts: Prompts, targets: readonly Target[], signal: AbortSignal): AsyncGenerator<Job> {
  let index = 0;
  for await (const probe of prompts.read()) {
    if (signal.aborted) return;
    yield { index: index++, probe, target: targets[0] };
    // A logged request is decided again once, however many targets there are.
    for (const target of targets.slice(1)) yield { index: index++, probe: { ...probe, recorded: undefined }, target };
  }
}
