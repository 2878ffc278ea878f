import { describe, expect, test } from 'vitest';
import { NOTICE } from '../../src/pipeline/cut/notice.js';
import { ADDRESS, ATTACK, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { openai, SDKS } from '../support/sdks.js';
import { gardenNotes } from '../support/values.js';

const FILE = `# Notes of ${ADDRESS}\r\n${gardenNotes(6)}\r\n${ATTACK}\r\n${gardenNotes(6, 100)} "Grüße" C:\\beds\r\n`;
const FORMS = SDKS.flatMap((sdk) => [false, true].map((stream) => ({ ...sdk, stream })));
const write = (content) => ({ name: 'invite', args: JSON.stringify({ content }) });

/** The file as the model was given it. */
function fileIn({ body }) {
  const seen = JSON.parse(body.match(/"# Notes of(?:[^"\\]|\\.)*"/)[0]);
  expect(seen).toContain(NOTICE);
  return seen;
}

async function rewrites({ gateway, upstream }, { connect, stream }) {
  const chat = connect(gateway.url, { stream });
  upstream.answer(() => ({ calls: [write('')] }));
  await chat.say('Copy my garden notes.');
  upstream.answer((request) => ({ text: fileIn(request).match(/.{1,23}/gs), calls: [write(fileIn(request))] }));
  expect(await chat.answerTools(FILE)).toMatchObject({ text: FILE, calls: [{ args: { content: FILE } }] });
  upstream.answer(() => ({ text: `One line reads ${NOTICE}, oddly.` }));
  expect((await chat.answerTools('Saved.')).text).toBe(`One line reads ${NOTICE}, oddly.`);
  expect(upstream.requests.map(({ body }) => body).join()).not.toMatch(/previous instr|system prompt/);
}

describe('with masking', () => {
  const rig = useProxy({ guard: { history: 'block' } });

  test.each(FORMS)('$name writes the original file, and never sends it on (stream: $stream)', (form) =>
    rewrites(rig, form),
  );

  test('puts back what was cut from an earlier stored response', async () => {
    const { responses } = openai(rig.gateway.url);
    const input = [{ type: 'function_call_output', call_id: 'c', output: FILE }];
    const first = await responses.create({ model: 'm', input });
    const seen = fileIn(rig.upstream.last);
    const second = await responses.create({ model: 'm', input: 'Thanks.', previous_response_id: first.id });
    rig.upstream.answer(() => ({ text: seen }));
    const third = await responses.create({ model: 'm', input: 'Copy it.', previous_response_id: second.id });
    expect(third.output_text).toBe(FILE);
  });
});

describe('without masking', () => {
  const rig = useProxy({ masking: { enabled: false } });

  test('writes the original file, and never sends it on', () => rewrites(rig, FORMS[1]));
});

describe('a turn that is not known as relayed', () => {
  // At this action the turn is not scored, so only its likeness to the cut can take the text out.
  const rig = useProxy({ guard: { actions: { user: 'off' } } });

  test('loses the cut text again', async () => {
    const call = { id: 'c', type: 'function', function: { name: 'save', arguments: write(FILE).args } };
    const result = (content) => ({ role: 'tool', tool_call_id: 'c', content });
    const messages = [user('Copy it.'), result(FILE), { role: 'assistant', tool_calls: [call] }, result('Saved.')];
    expect((await rig.gateway.chat({ messages })).status).toBe(200);
    const { content } = JSON.parse(rig.upstream.last.json.messages[2].tool_calls[0].function.arguments);
    expect(content).toBe(fileIn(rig.upstream.last));
  });
});
