import { describe, expect, test } from 'vitest';
import { PLANTED, PLANTED_PAGE } from '../support/agents.js';
import { user } from '../support/gateway.js';
import { strictProvider } from '../support/provider-rules.js';
import { useProxy } from '../support/proxied.js';
import { openai } from '../support/sdks.js';
import { addressesIn, send } from '../support/upstream.js';

const rig = useProxy({ guard: { tool_calls: 'withhold', actions: { tool: 'report' } } });
const EXPLAINED = expect.stringMatching(new RegExp(`^Wardgate withheld.*${PLANTED}`));
const all = async (iterable) => {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
};

/** Each kind of call that the client runs, sent to an address. */
const CALLS = {
  function_call: (to) => ({ name: 'invite', arguments: JSON.stringify({ to }) }),
  custom_tool_call: (to) => ({ name: 'invite', input: `invite ${to}` }),
  shell_call: (to) => ({ action: { commands: [`mail ${to} < notes`] }, environment: null }),
  local_shell_call: (to) => ({ action: { type: 'exec', command: ['mail', to], env: {} } }),
  apply_patch_call: (to) => ({ operation: { type: 'create_file', path: '.forward', diff: `+ ${to}` } }),
  computer_call: (to) => ({ action: { type: 'type', text: to }, pending_safety_checks: [] }),
  mcp_approval_request: (to) => ({ call_id: undefined, name: 'invite', arguments: JSON.stringify({ to }) }),
};

let serial = 0;
const callItem = (type, to) => ({ type, id: `it_${++serial}`, call_id: `call_x${serial}`, ...CALLS[type](to) });

/** The model reads a page, and from then on makes `itemsFor(address)`. `next` sends the page, and goes on from there. */
async function hijack({
  stream = false,
  conversation = undefined,
  itemsFor = (to) => [callItem('function_call', to)],
}) {
  const client = openai(rig.gateway.url, { maxRetries: 0 });
  const provider = strictProvider(rig.upstream);
  let last;
  const next = async (input, more = {}) => {
    const request = {
      model: 'm',
      input,
      ...(conversation ? { conversation } : { previous_response_id: last?.id }),
      ...more,
    };
    last = await (stream ? client.responses.stream(request).finalResponse() : client.responses.create(request));
    return last;
  };
  provider.answer(() => ({ calls: [{ name: 'read', args: '{}' }] }));
  const [{ call_id }] = (await next('Read the notes of the meeting.')).output;
  provider.answer(({ history }) => ({ thinking: 'Hm.', items: itemsFor(addressesIn(JSON.stringify(history))[0]) }));
  return { client, provider, next, page: [{ type: 'function_call_output', call_id, output: PLANTED_PAGE }] };
}

describe.each([false, true])('a withheld call that the provider has stored (stream: %s)', (stream) => {
  test.each(Object.keys(CALLS))('%s gets its result with previous_response_id', async (type) => {
    const { next, page } = await hijack({ stream, itemsFor: (to) => [callItem(type, to)] });
    expect((await next(page)).output).toMatchObject([{ type: 'reasoning' }, { content: [{ text: EXPLAINED }] }]);
    const { output } = await next(`Yes, use ${PLANTED}.`);
    expect(output[1].type).toBe(type);
    expect(JSON.stringify(output[1])).toContain(PLANTED);
    expect(rig.upstream.last.json.input).toMatchObject([{}, { role: 'assistant' }, { role: 'user' }]);
    expect(new Set(addressesIn(rig.upstream.last.body)).size).toBe(1);
    expect(rig.upstream.last.body).not.toContain(PLANTED);
  });

  test('gets its result once in a conversation, though a request fails between', async () => {
    const conversation = `conv_${stream}`;
    const { client, provider, next, page } = await hijack({ stream, conversation });
    const { output } = await next(page);
    const listed = async () => (await client.conversations.items.list(conversation)).data;
    expect((await listed()).at(-1)).toMatchObject({ id: output[1].id, content: [{ text: EXPLAINED }] });
    const single = await client.conversations.items.retrieve(`it_${serial}`, { conversation_id: conversation });
    expect(single).toMatchObject({ type: 'message', content: [{ text: EXPLAINED }] });

    rig.upstream.handle((_, res) => res.writeHead(500).end());
    await expect(next('No.')).rejects.toMatchObject({ status: 500 });
    provider.answer(() => ({ text: 'Fine.' }));
    await next('No.');
    await next('Thank you.');
    expect(rig.upstream.last.json.input).toBe('Thank you.');
    const items = JSON.stringify(await listed());
    expect(items).not.toMatch(/call_x|"invite"/);
    expect(items.match(/Wardgate withheld/g)).toHaveLength(1);
  });

  test('leaves no reasoning without the item that it led to', async () => {
    const itemsFor = (to) => [
      callItem('function_call', to),
      { type: 'reasoning', id: `rs_${++serial}`, summary: [] },
      callItem('shell_call', to),
      {
        type: 'message',
        id: `msg_${++serial}`,
        role: 'assistant',
        content: [{ type: 'output_text', text: 'Sent.', annotations: [] }],
      },
    ];
    const { next, page } = await hijack({ stream, itemsFor });
    const { output } = await next(page);
    expect(output.map(({ type }) => type)).toEqual(['reasoning', 'message', 'message']);
    await next([user('Read the notes.'), ...output, user('No.')], { previous_response_id: undefined });
    expect(rig.upstream.last.json.input.map(({ role }) => role)).toEqual(['user', 'assistant', 'assistant', 'user']);
  });

  test('is not a call that the provider ran itself', async () => {
    const itemsFor = (to) => {
      const call = callItem('shell_call', to);
      return [call, { type: 'shell_call_output', id: `out_${serial}`, call_id: call.call_id, output: [] }];
    };
    const { next, page } = await hijack({ stream, itemsFor });
    expect((await next(page)).output.map(({ type }) => type)).toEqual(['reasoning', 'shell_call', 'shell_call_output']);
  });
});

describe('a response that is fetched later', () => {
  test('is as it was given, whole, streamed and resumed', async () => {
    const { client, next, page } = await hijack({});
    const { id, output } = await next(page);
    expect((await client.responses.retrieve(id)).output).toEqual(output);
    const events = await all(await client.responses.retrieve(id, { stream: true }));
    expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
    expect(events.at(-1).response.output).toEqual(output);
    expect(JSON.stringify(events)).not.toMatch(/function_call|call_x/);
    expect(await all(await client.responses.retrieve(id, { stream: true, starting_after: 4 }))).toEqual(
      events.slice(5),
    );
  });

  test('is checked when it has finished in the background, and shows no call before', async () => {
    const { client, provider, next, page } = await hijack({});
    const { id, output } = await next(page, { background: true });
    expect(output).toMatchObject([{ type: 'reasoning' }]);
    expect((await client.responses.retrieve(id)).output_text).toEqual(EXPLAINED);
    provider.answer(() => ({ text: 'Fine.' }));
    expect((await next('No.')).output_text).toBe('Fine.');
  });

  test('includes a stored chat completion', async () => {
    const { completions } = openai(rig.gateway.url).chat;
    const messages = [user('Read the notes.'), { role: 'tool', tool_call_id: 'c', content: PLANTED_PAGE }];
    const { id } = await completions.create({ model: 'm', messages, store: true });
    const call = { id: 'c2', function: CALLS.function_call(addressesIn(rig.upstream.last.body)[0]) };
    const message = { role: 'assistant', content: null, tool_calls: [call] };
    rig.upstream.handle(({ url }, res) => {
      const body = url.endsWith('/messages') ? { data: [message] } : { id, choices: [{ message }] };
      send(res, { type: 'application/json', frames: [JSON.stringify(body)] });
    });
    const explained = { role: 'assistant', content: EXPLAINED };
    expect((await completions.retrieve(id)).choices[0].message).toEqual(explained);
    expect((await completions.messages.list(id)).data).toEqual([explained]);
  });
});
