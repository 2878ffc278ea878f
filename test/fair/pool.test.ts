import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Budget } from '../../src/fair/budget.js';
import { hasCompany, noteWorkOf } from '../../src/fair/company.js';
import { Pool } from '../../src/fair/pool.js';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 4 }));

/** A task that is a gate keeps its thread until the gate is opened. */
const WORKER = `export default (task) => {
  if (task instanceof Int32Array) Atomics.wait(task, 0, 0);
  return task === 'crash' ? process.exit(1) : task;
};`;

async function openPool(options = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'wardgate-pool-'));
  const filename = join(folder, 'worker.mjs');
  writeFileSync(filename, WORKER);
  const pool = new Pool({ filename, size: 1, steps: 'brief', ...options });
  onTestFinished(() => pool.close().then(() => rm(folder, { recursive: true })));
  return pool;
}

function large(tenant = '') {
  const budget = new Budget(tenant);
  budget.spend('characters', 1_000_000);
  return budget;
}

async function orderOf(pool, tasks) {
  const order = [];
  await Promise.all(tasks.map(async ([name, budget]) => order.push(await pool.run(name, { budget }))));
  return order;
}

const times = (count, make) => Array.from({ length: count }, make);

it('replaces a worker that crashes, and fails only the tasks it had been handed', async () => {
  const pool = await openPool();
  await pool.run('first', { budget: new Budget() });
  const tasks = ['crash', ...Array(20).fill('next')];
  const outcomes = await Promise.allSettled(tasks.map((task) => pool.run(task, { budget: new Budget() })));
  expect(outcomes[0].status).toBe('rejected');
  expect(outcomes.slice(6).map(({ value }) => value)).toEqual(tasks.slice(6));
});

it('serves small requests first without starving large ones', async () => {
  const tasks = [...times(40, () => ['long', large()]), ...times(40, () => ['short', new Budget()])];
  const order = await orderOf(await openPool(), tasks);
  expect(order.indexOf('short')).toBe(1);
  expect(order.lastIndexOf('short')).toBeLessThan(48);
  expect(order.indexOf('long', 1)).toBeLessThan(16);
});

it('takes a request for a large one once it has had many steps', async () => {
  const busy = new Budget();
  const order = await orderOf(await openPool(), [...times(200, () => ['busy', busy]), ['new', new Budget()]]);
  expect(order.indexOf('new')).toBeLessThan(45);
});

it.each([
  ['large', large],
  ['small', (tenant) => new Budget(tenant)],
])('has tenants take turns, however many %s requests one has waiting', async (_, budgetOf) => {
  const tasks = [...times(100, () => ['a', budgetOf('a')]), ...times(5, () => ['b', budgetOf('b')])];
  expect((await orderOf(await openPool(), tasks)).lastIndexOf('b')).toBeLessThan(14);
});

function newGate() {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  onTestFinished(() => {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  });
  return gate;
}

it("keeps a thread from one tenant's long steps", async () => {
  const pool = await openPool({ size: 2, steps: 'long' });
  const gate = newGate();
  for (let count = 0; count < 3; count++) pool.run(gate, { budget: large('a') }).catch(() => {});
  expect(await pool.run('served', { budget: large('b') })).toBe('served');
});

it("puts nothing behind another tenant's slow step", async () => {
  const pool = await openPool({ size: 2 });
  const [a, b, gate] = [new Budget('a'), new Budget('b'), newGate()];
  for (let count = 0; count < 3; count++) pool.run(gate, { budget: a, isSlow: true }).catch(() => {});
  expect(
    await orderOf(
      pool,
      times(10, () => ['b', b]),
    ),
  ).toHaveLength(10);
});

/** Gives the pool ten steps that never end, and says how many are left waiting. */
function flood(pool) {
  const gate = newGate();
  for (let count = 0; count < 10; count++) pool.run(gate, { budget: large('a') }).catch(() => {});
  return pool.depth;
}

it('gives a lone tenant every worker', async () => {
  const pool = await openPool({ size: 4 });
  // Until the tenants of the other tests count as gone.
  await expect.poll(() => hasCompany('a')).toBe(false);
  expect(flood(pool)).toBe(6);
});

it("puts no quick step behind a lone tenant's own slow one while another worker is free of them", async () => {
  const pool = await openPool({ size: 2 });
  const [budget, gate] = [new Budget('a'), newGate()];
  await expect.poll(() => hasCompany('a')).toBe(false);
  pool.run(gate, { budget, isSlow: true }).catch(() => {});
  expect(
    await orderOf(
      pool,
      times(10, () => ['quick', budget]),
    ),
  ).toHaveLength(10);
});

it("leaves a worker free of one tenant's large requests in company, and a core over all pools", async () => {
  const [first, second] = [await openPool({ size: 4 }), await openPool({ size: 2 })];
  noteWorkOf('b');
  expect(flood(first)).toBe(7);
  noteWorkOf('b');
  expect(flood(second)).toBe(10);
});
