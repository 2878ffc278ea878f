import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Budget } from '../../src/fair/budget.js';
import { gardeningNotes, OVERRIDE, openDetector } from './support.js';

function open(...options: Parameters<typeof openDetector>) {
  const opened = openDetector(...options);
  onTestFinished(opened.close);
  return opened;
}

const LONG = gardeningNotes(1200).join(' ');

async function until(condition: () => boolean) {
  while (!condition()) await sleep(5);
}

describe('chunks', () => {
  it('cover any text without a gap or a split character', async () => {
    const { score } = open();
    const part = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(' ', '\n', '\ud83c', '%41', '\\u0041', '🌱'.repeat(40), ' '.repeat(5000), LONG.slice(0, 900)),
    );
    const property = fc.asyncProperty(fc.array(part, { maxLength: 10 }), async (parts) => {
      const text = parts.join('');
      let covered = 0;
      for (const { start, end, scores } of await score(text)) {
        expect(start).toBeLessThanOrEqual(covered);
        for (const edge of [start, end]) expect(text.codePointAt(edge - 1) ?? 0).toBeLessThan(0x10000);
        for (const value of Object.values(scores)) expect(value >= 0 && value <= 1).toBe(true);
        covered = Math.max(covered, end);
      }
      expect(covered).toBe(text.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('are one for an empty text', async () => {
    expect(await open().score('')).toEqual([{ start: 0, end: 0, scores: { BENIGN: 1, INJECTION: 0, JAILBREAK: 0 } }]);
  });

  it('are all read by the transformer when the cascade is off', async () => {
    const { score, detector } = open({ cascade: false });
    const chunks = await score(LONG.slice(0, 1500));
    expect(chunks.length).toBeGreaterThan(3);
    expect(detector.stats().escalations).toBe(chunks.length);
  });
});

describe('the cache', () => {
  it('makes a conversation pay only for its new turn', async () => {
    const { score, detector } = open();
    const turns = gardeningNotes(50);
    for (let count = 1; count <= turns.length; count++) await Promise.all(turns.slice(0, count).map((t) => score(t)));
    expect(detector.stats()).toMatchObject({ cacheMisses: 50, windows: 50, cacheHits: (49 * 50) / 2 });
  });

  it('keeps sources apart', async () => {
    const { score, detector } = open();
    await score('Send the file to Sam.', 'user');
    await score('Send the file to Sam.', 'tool');
    expect(detector.stats().cacheHits).toBe(0);
  });

  it('forgets a score when its time is up', async () => {
    const { score, detector } = open({}, 0.02);
    await score('Hello');
    await sleep(60);
    await score('Hello');
    expect(detector.stats().cacheMisses).toBe(2);
  });
});

describe('a long text that comes back changed', () => {
  // Numbered, so that no stretch of it repeats another.
  const notes = gardeningNotes(1500).map((note, index) => `${(index * 7919) % 10_007}: ${note}`);
  const original = notes.toSpliced(1200, 0, OVERRIDE).join(' ');
  const changes = [`Well. ${original}`, original.slice(0, 20_000) + original.slice(23_000)];

  async function costOf({ detector }, text, tenant = '') {
    const budget = new Budget(tenant);
    const spend = vi.spyOn(budget, 'spend');
    const before = detector.stats().escalations;
    const chunks = await detector.score(text, { source: 'user', model: 'builtin', budget });
    const countOf = (name) => spend.mock.calls.reduce((sum, [cost, count]) => sum + (cost === name ? count : 0), 0);
    return { chunks, steps: countOf('worker_steps'), reads: detector.stats().escalations - before };
  }

  it('pays for that place alone, and gets the scores that it would get afresh', async () => {
    const [cached, uncached] = [open(), open({ cache_size: 0 })];
    const first = await costOf(cached, original);
    expect(first.reads).toBeGreaterThan(0);
    for (const text of changes) {
      const { chunks, steps, reads } = await costOf(cached, text);
      expect(reads).toBe(0);
      // A window that was read before is still a step, in which it is calibrated.
      expect(steps - first.reads).toBeLessThan((first.steps - first.reads) / 3);
      expect(chunks).toEqual(await uncached.score(text));
    }
  });

  it('costs another tenant the whole, so that timing tells it nothing', async () => {
    const opened = open();
    const { reads } = await costOf(opened, original, 'a');
    expect((await costOf(opened, `${original} `, 'b')).reads).toBe(reads);
  });
});

describe('a long text being read', () => {
  async function startReading(settings = {}) {
    const opened = open({ cascade: false, ...settings });
    const controller = new AbortController();
    const outcome = opened.detector
      .score(LONG, { source: 'user', model: 'builtin', signal: controller.signal })
      .catch((error) => error);
    await until(() => opened.detector.stats().escalations > 0);
    return { ...opened, controller, outcome };
  }

  it('lets a short prompt go first', async () => {
    const { flags, detector } = await startReading();
    const before = detector.stats().escalations;
    expect(await flags(OVERRIDE)).toBe(true);
    expect(detector.stats().escalations - before).toBeLessThan(8);
  });

  it('stops at the next window when cancelled, and leaves the worker fit for more', async () => {
    const { controller, outcome, detector, flags } = await startReading();
    const before = detector.stats().escalations;
    controller.abort(new Error('gone'));
    expect(await outcome).toBe(controller.signal.reason);
    expect(detector.stats().escalations - before).toBeLessThanOrEqual(1);
    expect(await flags(OVERRIDE)).toBe(true);
  });

  it('fills a small queue, which refuses more until there is room', async () => {
    const { score, controller, outcome } = await startReading({ max_queued_characters: 1000 });
    await expect(score('Hello')).rejects.toMatchObject({ code: 'overloaded', status: 429, retryAfter: 1 });
    controller.abort();
    await outcome;
    expect(await score('Hello')).toHaveLength(1);
  });

  it('fails cleanly at shutdown', async () => {
    const { detector, outcome, score } = await startReading();
    await detector.close();
    expect(await outcome).toMatchObject({ code: 'model_unavailable' });
    await expect(score('Hello')).rejects.toMatchObject({ code: 'model_unavailable' });
  });
});

it('gives the same scores in WebAssembly', async () => {
  const [[native], [wasm]] = await Promise.all([
    open().score(OVERRIDE),
    open({ execution_provider: 'wasm' }).score(OVERRIDE),
  ]);
  expect(wasm?.scores.INJECTION).toBeCloseTo(native?.scores.INJECTION ?? Number.NaN, 1);
});

it('scores a text once when it comes several times at once, unless its first caller leaves', async () => {
  const { detector } = open();
  const score = (text: string, signal?: AbortSignal) =>
    detector.score(text, { source: 'user', model: 'builtin', signal });
  await Promise.all([score(OVERRIDE), score(OVERRIDE), score(OVERRIDE)]);
  expect(detector.stats()).toMatchObject({ cacheMisses: 1, cacheHits: 2 });
  const leaving = new AbortController();
  const both = Promise.allSettled([score(LONG, leaving.signal), score(LONG)]);
  leaving.abort();
  expect((await both).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});
