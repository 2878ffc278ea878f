import { beforeAll, expect, test } from 'vitest';
import { user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';

const rig = useProxy({ masking: { patterns: [{ type: 'PERSON', pattern: 'Zq[a-z]+' }] } });
/** Two people who get the same stand-in when each is alone. */
let first;
let second;

async function send(...messages) {
  const response = await rig.gateway.post('/v1/messages', { model: 'm', max_tokens: 9, messages });
  return { role: 'assistant', content: (await response.json()).content };
}

beforeAll(async () => {
  const names = Array.from(
    { length: 400 },
    (_, n) => `Zq${[...String(n)].map((digit) => 'aeioubdfgk'[digit]).join('')}son`,
  );
  await rig.gateway.post('/v1/embeddings', { model: 'm', input: names });
  const forwards = rig.upstream.last.json.input;
  await rig.gateway.post('/v1/embeddings', { model: 'm', input: names.toReversed() });
  const backwards = rig.upstream.last.json.input.toReversed();
  const index = forwards.findIndex((standIn, at) => standIn !== backwards[at] && backwards.includes(standIn));
  [first, second] = [names[index], names[backwards.indexOf(forwards[index])]];
});

const standInSent = (index) => rig.upstream.last.json.messages[index].content.split(' ')[0];

test('a repeated answer names the same man after the first turn is dropped', async () => {
  rig.upstream.answer(() => ({ text: `${standInSent(0)} owes us.` }));
  const answer = await send(user(`${first} has not paid.`));
  rig.upstream.answer(({ json }) => ({ text: json.messages[1].content[0].text }));
  const repeated = await send(user(`${second} has paid.`), answer, user('Say that again.'));
  expect(repeated.content[0].text).toBe(`${first} owes us.`);
});

test("a stand-in in signed thinking does not become another man's", async () => {
  await send(user(`${second} has paid.`));
  const shared = standInSent(0);
  rig.upstream.answer(() => ({ thinking: `${standInSent(0)} is late.`, text: 'Noted.' }));
  const answer = await send(user(`${first} has not paid.`));
  await send(user(`${second} has paid.`), answer, user('Go on.'));
  expect(rig.upstream.last.json.messages[1].content[0].thinking).toBe(`${shared} is late.`);
  expect(standInSent(0)).not.toBe(shared);
});
