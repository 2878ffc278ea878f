import { describe, expect, test } from 'vitest';
import { noise } from '../mask/support.js';
import { ADDRESS, assistant, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';

const rig = useProxy();
const tool = (description) => ({ type: 'function', function: { name: 'run', description } });

async function sent(body) {
  await rig.gateway.chat({ messages: [user('Go on.')], ...body });
  return rig.upstream.last.json;
}
const lastSent = async (...messages) => (await sent({ messages })).messages.at(-1).content;

describe('what the application wrote for the model', () => {
  test.each([
    'How long to wait, in ms: min 10000, max 3600000',
    'Searches file contents. Max 100 matches.',
    'Steps:\n3. Mark a subtask as in_progress\n4. Mark finished ones too',
    'start: TOKEN\nTOKEN: /[A-Fa-f0-9]{32}/',
    'The full name of a contact, such as Karen Whitlock',
  ])('arrives as it is, though a Mark and a Max are named: %s', async (description) => {
    const tools = [tool(description)];
    expect((await sent({ tools, messages: [user('Dear Mark Halvorsen, ask Max Lindqvist.')] })).tools).toEqual(tools);
  });

  test('keeps the name of its model, but not a key pasted there', async () => {
    for (const model of ['claude-sonnet-4-5', `acme/llama:${noise(64, '0123456789abcdef')}`])
      expect((await sent({ model })).model).toBe(model);
    expect((await sent({ model: `ghp_${noise(36)}` })).model).toMatch(new RegExp(`^ghp_(?!${noise(36)})\\w{36}$`));
  });

  test('keeps its routing', async () => {
    const provider = { ignore: ['novita'], order: ['Mancer', 'Lambda'] };
    expect((await sent({ provider })).provider).toEqual(provider);
  });

  test.each([
    [ADDRESS, `Mails ${ADDRESS}.`],
    [noise(36), `Uses ghp_${noise(36)}.`],
    [noise(24), `Send the header api_key: ${noise(24)}`],
    ['Zq81-kd7x', 'Reads postgres://app:Zq81-kd7x@db/main'],
    ['Halvorsen', 'Books a slot with Halvorsen.'],
    ['Mark', 'Mark'],
  ])('loses a value of certain form, or one found elsewhere (%#)', async (value, description) => {
    const { tools } = await sent({ tools: [tool(description)], messages: [user('Dear Mark Halvorsen, hello.')] });
    expect(tools[0].function.description).not.toContain(value);
  });
});

describe('a value is masked again only as that value', () => {
  test.each([
    [
      'June Halvorsen is on leave until 12 June. Tell June.',
      /^(\w+) \w+ is on leave until 12 June\. Tell \1\.$/,
      'June H',
    ],
    ['Dear April Lindqvist, it is due in April.', /, it is due in April\.$/, 'April L'],
    ['image: rabbitmq:3\nRABBITMQ_PASSWORD=rabbitmq', /^image: rabbitmq:3\nRABBITMQ_PASSWORD=\w+$/, '=rabbitmq'],
    [
      'aider <aider@fernhill.example>\nTry `aider --model x` or aider --help',
      /`aider --model x` or aider --help$/,
      'aider@',
    ],
    ['DB_PASSWORD=vorpalix\nlogin vorpalix --help', /^DB_PASSWORD=(\w+)\nlogin \1 --help$/, 'vorpalix'],
  ])('%s', async (text, form, gone) => {
    const masked = await lastSent(user(text));
    expect(masked).toMatch(form);
    expect(masked).not.toContain(gone);
  });
});

describe('a label before its value', () => {
  test.each([
    ['What is your SSN?', '536904399', '536904399'],
    ['Please give me your Social Security number, so that I can find the file.', "Sure, it's 536904399.", '536904399'],
    ['Please paste your token.', 'Zq81-kd7x', 'Zq81-kd7x'],
    ['And your date of birth?', '04/03/1987', '04/03/1987'],
    ['Which password did you try? I will check it.', 'Zq81-kd7x', 'Zq81-kd7x'],
  ])('counts in the turn before: %s', async (question, answer, value) => {
    expect(await lastSent(user('Help me.'), assistant(question), user(answer))).not.toContain(value);
  });

  test.each([
    ['Did you change your password?', 'Done'],
    ['Did you change your password?', 'Yes, in 2019.'],
    ['How many rows are there?', '536904399'],
    ['Which token do you mean?', 'gpt-4o'],
  ])('leaves an answer that is no such value: %s %s', async (question, answer) => {
    expect(await lastSent(user('Help me.'), assistant(question), user(answer))).toBe(answer);
  });

  test.each(['DB_PASSWORD=', 'My password is'])('counts in the part before: %s', async (label) => {
    const parts = [label, 'Zq81-kd7x'].map((text) => ({ type: 'text', text }));
    expect(JSON.stringify(await lastSent(user(parts)))).not.toContain('Zq81');
  });

  test("counts as the name of a prompt's variable", async () => {
    await rig.gateway.post('/v1/responses', {
      model: 'm',
      prompt: { id: 'p', variables: { password: 'Zq81-kd7x', city: 'Leeds' } },
    });
    expect(rig.upstream.last.json.prompt.variables).toEqual({
      password: expect.not.stringContaining('Zq81'),
      city: 'Leeds',
    });
  });
});
