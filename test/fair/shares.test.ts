import { expect, it } from 'vitest';
import { Shares } from '../../src/fair/shares.js';

function openShares() {
  const shares = new Shares('limits.example');
  const take = (tenant, amount) => {
    const holding = shares.open({ tenant, capacity: 100, small: 5, free: 1 });
    holding.resize(amount);
    return holding;
  };
  return { shares, take };
}

it('lets a lone tenant take everything, and a lone holding more', () => {
  const { take } = openShares();
  take('a', 500).resize(0);
  take('a', 60);
  take('a', 40);
  expect(() => take('a', 6)).toThrow(/limits\.example/);
});

it('lets others in up to an equal share when it is full', () => {
  const { shares, take } = openShares();
  take('a', 100);
  take('b', 50);
  expect(() => take('b', 6)).toThrow();
  expect(() => take('c', 34)).toThrow();
  take('c', 33);
  expect(shares.total).toBe(183);
});

it("gives a tenant's small holdings a share of their own, and the tiniest always fit", () => {
  const { take } = openShares();
  take('', 100);
  for (let count = 0; count < 10; count++) take('', 5);
  expect(() => take('', 5)).toThrow();
  take('', 1);
});

it('leaves a holding as it was when it may not grow, and has room again when another is given back', () => {
  const { shares, take } = openShares();
  const [first, second] = [take('a', 96), take('a', 4)];
  expect(() => second.resize(10)).toThrow();
  expect(shares.total).toBe(100);
  first.resize(0);
  second.resize(10);
  expect(shares.total).toBe(10);
});
