import { expect, test } from 'vitest';
import { ADDRESS, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { openai } from '../support/sdks.js';
import { json, standIn } from './scripted.js';

const rig = useProxy();
const client = (apiKey = 'test') => openai(rig.gateway.url, { apiKey, maxRetries: 0 });
const completion = (id, content) => ({ id, choices: [{ index: 0, message: { role: 'assistant', content } }] });

test('each stored completion in a list is restored from its own chain alone', async () => {
  let to;
  rig.upstream.handle((request, res) => {
    to ??= standIn(request);
    if (request.method === 'POST') return json(res, completion(request.json.model ?? 'mine', to));
    json(res, { object: 'list', data: ['mine', 'unrelated', 'others', 'unknown'].map((id) => completion(id, to)) });
  });
  const store = (key, model, content) =>
    client(key).chat.completions.create({ model, store: true, messages: [user(content)] });
  await store('test', 'mine', `Write to ${ADDRESS}.`);
  await store('test', 'unrelated', 'Good morning.');
  await store('other', 'others', `Write to ${ADDRESS}.`);
  const { data } = await client().chat.completions.list();
  expect(to).not.toBe(ADDRESS);
  expect(data.map(({ choices }) => choices[0].message.content)).toEqual([ADDRESS, to, to, to]);

  const updated = await client().chat.completions.update('mine', { metadata: { owner: ADDRESS } });
  expect(rig.upstream.last.json).toEqual({ metadata: { owner: to } });
  expect(updated.choices[0].message.content).toBe(ADDRESS);
});

test("deleting an item gives the conversation's real metadata", async () => {
  let metadata;
  rig.upstream.handle((request, res) => {
    metadata ??= request.json.metadata;
    json(res, { id: 'conv_1', object: 'conversation', metadata });
  });
  await client().conversations.create({ metadata: { owner: ADDRESS } });
  expect(metadata.owner).not.toBe(ADDRESS);
  const left = await client().conversations.items.delete('msg_1', { conversation_id: 'conv_1' });
  expect(left.metadata).toEqual({ owner: ADDRESS });
});

test.each([
  ['owner', ADDRESS],
  ['customer', 'Odile Marchetti'],
  ['ssn', '536904399'],
])('a filter on %s matches the attribute of a file, though both are masked', async (key, value) => {
  let file;
  rig.upstream.handle((request, res) => {
    file ??= { id: `file-${key}`, attributes: request.json.attributes };
    json(res, request.method === 'GET' ? { data: [file] } : file);
  });
  await client().vectorStores.files.create('vs_1', { file_id: `file-${key}`, attributes: { [key]: value } });
  expect(file.attributes[key]).not.toBe(value);
  expect((await client().vectorStores.files.list('vs_1')).data[0].attributes).toEqual({ [key]: value });
  const filters = { type: 'eq', key, value };
  await client().responses.create({ model: 'm', input: 'Find it.', tools: [{ type: 'file_search', filters }] });
  expect(rig.upstream.last.json.tools[0].filters.value).toBe(file.attributes[key]);
  await client().vectorStores.search('vs_1', { query: 'Notes', filters });
  expect(rig.upstream.last.json.filters.value).toBe(file.attributes[key]);
});
