import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { mainThreadTurn } from '../../src/fair/main-thread.js';

it('gives one turn in each round of the event loop, tenant by tenant', async () => {
  const events = [];
  const turns = [...'aaabb'].map((tenant) => mainThreadTurn({ tenant, isLarge: true }).then(() => events.push(tenant)));
  for (let round = 0; round < 5; round++) events.push(await setImmediate('-'));
  await Promise.all(turns);
  expect(events.join('')).toBe('a-b-a-b-a-');
});
