import { createHook } from 'node:async_hooks';
import { Piscina } from 'piscina';
import { afterAll, afterEach, expect, it, vi } from 'vitest';
import { Documents, mayBeDocument } from '../../../src/content/documents/documents.js';
import { unzip } from '../../../src/content/documents/office/zip.js';
import { Allowance } from '../../../src/content/documents/unreadable.js';
import { Budget } from '../../../src/fair/budget.js';
import { docx, pdf } from '../../support/documents.js';
import { edit, limits } from './support.js';

const documents = new Documents();
const jobs = vi.spyOn(Piscina.prototype, 'run');
afterEach(() => jobs.mockClear());
afterAll(() => documents.close());

it('knows a document by its first bytes', () => {
  const heads = [docx(['a']), pdf(['a']), Buffer.from('PKI is %PDF- free'), Buffer.alloc(0)];
  expect(heads.map(mayBeDocument)).toEqual([true, true, false, false]);
});

it('reads and rewrites a file once, also for requests that come together, and always to the same bytes', async () => {
  const thrice = async (ask) => [...(await Promise.all([ask(), ask()])), await ask()];
  const opened = await thrice(() => documents.read(docx(['once']), { limits }));
  expect(opened).toEqual(Array(3).fill({ format: 'docx', texts: ['once'], unreadParts: 0 }));
  const rewritten = await thrice(() => documents.rewrite(docx(['once']), ['new'], { limits }));
  expect(rewritten).toEqual(Array(3).fill(await edit(docx(['once']), () => 'new')));
  expect(jobs).toHaveBeenCalledTimes(2);
});

it('goes on for one request when another leaves', async () => {
  const leaving = new AbortController();
  const left = documents.read(pdf(['shared']), { limits, signal: leaving.signal });
  const staying = documents.read(pdf(['shared']), { limits });
  await vi.waitUntil(() => jobs.mock.calls.length > 0, { interval: 1 });
  leaving.abort();
  await expect(left).rejects.toMatchObject({ name: 'AbortError' });
  expect((await staying).texts).toEqual(['shared']);
});

it('refuses to rewrite a PDF, or with the wrong number of texts', async () => {
  for (const file of [pdf(['a']), docx(['a'])]) {
    await expect(documents.rewrite(file, ['a', 'b'], { limits })).rejects.toMatchObject({
      code: 'uninspectable_content',
    });
  }
});

it('lets another tenant go ahead of one with many files', async () => {
  const [busy, other] = [new Budget('busy'), new Budget('other')];
  const slow = (index) => docx(Array(5000).fill(`busy ${index}`));
  const files = [...[1, 2, 3, 4, 5, 6].map((index) => [slow(index), busy]), [docx(['other']), other]];
  await Promise.all(files.map(([file, budget]) => documents.read(file, { limits, budget })));
  expect(jobs.mock.calls.findIndex(([{ bytes }]) => bytes === files[6][0])).toBeLessThan(4);
});

it('ends a job that is past its time, and reads the next file', async () => {
  const late = documents.read(docx(Array(50_000).fill('a')), { limits: { ...limits, document_seconds: 0.005 } });
  expect(await late).toEqual({ unreadable: expect.stringContaining('limits.document_seconds') });
  expect((await documents.read(docx(['next']), { limits })).texts).toEqual(['next']);
});

it("unpacks without Node's zlib, which aborts the process if its thread is ended while it starts", async () => {
  const file = docx(['Hello']);
  const made = new Set();
  const hook = createHook({ init: (_, type) => made.add(type) }).enable();
  const entries = await unzip(file, new Allowance(1e6));
  hook.disable();
  expect(entries.some(({ bytes }) => bytes.includes('Hello'))).toBe(true);
  expect(made).not.toContain('ZLIB');
});
