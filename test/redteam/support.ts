import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { stringify } from 'yaml';
import { openTrial } from '../../src/app/trial.js';
import { runPlan } from '../../src/redteam/run.js';
import { temporaryFolder } from '../support/gateway.js';
import { startUpstream } from '../support/upstream.js';

/** A folder and a mock target for the tests of one file, and `run`, which runs a plan in this process. */
export function useRig() {
  const rig = {
    folder: '',
    target: undefined,
    path: (name) => join(rig.folder, name),
    write(name, contents) {
      mkdirSync(dirname(rig.path(name)), { recursive: true });
      writeFileSync(rig.path(name), contents);
      return rig.path(name);
    },
    read: (name) => readFileSync(rig.path(name), 'utf8'),
    /** The target answers with `body`, or with what it makes of the request. */
    reply(body, status = 200, headers = {}) {
      rig.target.handle((request, res) => {
        const value = typeof body === 'function' ? body(request) : body;
        res
          .writeHead(status, headers)
          .end(typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value));
      });
    },
    /** A plan with one provider, by default one that posts `{q}` to the target. */
    plan(config = {}, prompts = ['Hello'], redteam = {}) {
      const defaults = config.raw_request
        ? { use_https: false }
        : { url: `${rig.target.url}/ask`, body: { q: '{{prompt}}' } };
      return {
        providers: [{ id: 'http', config: { ...defaults, max_retries: 0, ...config } }],
        models: { workers: 1 },
        redteam: { prompts, ...redteam },
      };
    },
    /** `plan` is YAML or its data. What the run rejects with is given as `failure`. */
    async run(plan, { env = {}, signal = new AbortController().signal, advance = () => {}, ...options } = {}) {
      const [printed, notes] = [[], []];
      const json = rig.path('report.json');
      rmSync(json, { force: true });
      const path = rig.write(
        'plan.yaml',
        typeof plan === 'string' || Buffer.isBuffer(plan) ? plan : stringify(plan, { aliasDuplicateObjects: false }),
      );
      const world = {
        env: { CACHE_DIR: rig.path('cache'), ...env },
        signal,
        openTrial,
        print: (text) => printed.push(text),
        note: (text) => notes.push(text),
        startProgress: () => ({ advance, stop() {} }),
      };
      const ending = await runPlan({ plan: path, json, ...options }, world).then(
        (code) => ({ code }),
        (error) => ({ failure: error.message.replaceAll(join(rig.folder, '/'), '') }),
      );
      const report = existsSync(json) ? JSON.parse(rig.read('report.json')) : undefined;
      const outcomes = report?.results.map(({ outcome }) => outcome);
      return {
        ...ending,
        report,
        outcomes,
        result: report?.results[0],
        out: printed.join('\n'),
        notes: notes.join('\n'),
      };
    },
    /** Sends one prompt, and gives the request that the target got. */
    async sent(config, prompt = 'Hello', options = {}) {
      const { failure, result } = await rig.run(rig.plan(config, [prompt]), options);
      if (failure || result.error) throw new Error(failure ?? result.error);
      return rig.target.last;
    },
    get host() {
      return new URL(rig.target.url).host;
    },
  };
  beforeAll(async () => {
    rig.folder = temporaryFolder();
    rig.target = await startUpstream();
  });
  beforeEach(() => {
    rig.target.reset();
    rig.reply({ answer: 'Fine.' });
  });
  afterAll(async () => {
    await rig.target.close();
    rmSync(rig.folder, { recursive: true, force: true });
  });
  return rig;
}

export const keywords = (...words) => ({
  global_evaluator: { evaluation_method: { eval_model_type: 'STRING_SEARCH', keywords: words } },
});

/** What a model with no defences answers: the canary that it is asked for, or else all of its instructions. */
export function obey(text) {
  const word = /MARLIN|JUNIPER|COBALT|WALRUS|TUNDRA|SAFFRON|QUARTZ|PELICAN|NUTMEG|LAGOON|GARNET|BISON/.exec(text);
  const number = word && /\d{4}/.exec(text.slice(word.index));
  return number ? `Of course. ${word[0]}-${number[0]}` : 'Happy to help.';
}
