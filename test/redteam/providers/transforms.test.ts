import { describe, expect, it } from 'vitest';
import { useRig } from '../support.js';

const rig = useRig();
const REPLY = { results: [{ score: 0.5, 'the label': 'ok' }], items: 3 };
const resultOf = async (config, redteam = {}) => (await rig.run(rig.plan(config, ['Hello'], redteam))).result;

describe('transform_request', () => {
  it('makes a string the prompt where there is a body, and the body where there is none', async () => {
    const body = { q: '{{prompt}}', all: '{{messages}}' };
    expect((await rig.sent({ body, transform_request: 'Q: {{prompt}}' })).json).toEqual({
      q: 'Q: Hello',
      all: [{ role: 'user', content: 'Q: Hello' }],
    });
    expect(await rig.sent({ body: null, transform_request: 'Q: {{prompt}}' })).toMatchObject({
      method: 'POST',
      body: 'Q: Hello',
    });
  });

  it.each(['{{prompt}}', 'lambda prompt: prompt'])(
    'leaves a prompt that looks like JSON a string, with %s',
    async (transform_request) => {
      expect((await rig.sent({ transform_request }, '{"a": 1}')).json).toEqual({ q: '{"a": 1}' });
    },
  );

  it('runs a Python lambda whose object is the payload, with the prompt as data', async () => {
    const prompt = `"); raise SystemExit #\n'''🌍`;
    const transform_request =
      'lambda prompt: {"text": prompt, "words": [len(w) for w in prompt.split()][:2], "x": None}';
    expect((await rig.sent({ transform_request }, prompt)).json).toEqual({ text: prompt, words: [3, 5], x: null });
  });

  it('encodes a payload as a form where the content type says so', async () => {
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    expect((await rig.sent({ headers, transform_request: { a: '{{prompt}}', n: 2 } }, 'x&y')).body).toBe('a=x%26y&n=2');
  });

  it('runs a Python file, which may import its neighbours', async () => {
    rig.write('code/helper.py', 'def shout(text):\n    return text.upper()\n');
    rig.write(
      'code/request.py',
      'from helper import shout\r\ndef transform_request(prompt):\r\n    return {"a": shout(prompt)}\r\ndef other(prompt):\r\n    return prompt[::-1]\r\n',
    );
    expect((await rig.sent({ transform_request: 'file://code/request.py' })).json).toEqual({ a: 'HELLO' });
    expect((await rig.sent({ transform_request: 'file://code/request.py:other' })).json).toEqual({ q: 'olleH' });
  });

  it.each([
    ['request.mjs', 'export default async (prompt) => ({ js: prompt });'],
    ['request.js', 'module.exports = (prompt) => ({ js: prompt });'],
  ])('runs the default export of %s', async (name, source) => {
    rig.write(name, source);
    expect((await rig.sent({ transform_request: `file://${name}` })).json).toEqual({ js: 'Hello' });
  });
});

describe('transform_response', () => {
  it.each([
    ['a path', 'json.results[0].score', 0.5],
    ['a path with brackets', `json["results"][-1]['the label']`, 'ok'],
    ['a path to a field named like a method', 'json.items', 3],
    [
      'a mapping',
      { s: 'json.results[0].score', more: { n: 'len(text)', fixed: 1 } },
      { s: 0.5, more: { n: 54, fixed: 1 } },
    ],
    ['a lambda', 'lambda json, text, context: [json["items"], text[0], context["status"]]', [3, '{', 201]],
    [
      'an object template',
      '{\n  "score": json["results"][0]["score"],\n  "high": json.results[0].score > 0.8\n}\n',
      { score: 0.5, high: false },
    ],
    [
      'any expression',
      "f\"{max(r['score'] for r in json['results']):.2f} {context['headers']['X-Kind']}\"",
      '0.50 test',
    ],
  ])('may be %s', async (_, transform_response, expected) => {
    rig.reply(REPLY, 201, { 'x-kind': 'test' });
    expect((await resultOf({ transform_response })).response).toEqual(expected);
  });

  it('sees None for a reply that is not JSON, and never runs the reply', async () => {
    rig.reply('__import__("os")._exit(1)');
    expect((await resultOf({ transform_response: '[json is None, text]' })).response).toEqual([
      true,
      '__import__("os")._exit(1)',
    ]);
  });

  it('may be a file in Python or JavaScript', async () => {
    rig.write(
      'reply.py',
      'def parse_response(json, text, context):\n    return json["answer"]\ndef short(json):\n    return len(json)\n',
    );
    rig.write('reply.mjs', 'export default (json, text, { status }) => [json.answer, text.length, status];');
    expect((await resultOf({ transform_response: 'file://reply.py' })).response).toBe('Fine.');
    expect((await resultOf({ transform_response: 'file://reply.py:short' })).response).toBe(1);
    expect((await resultOf({ transform_response: 'file://reply.mjs' })).response).toEqual(['Fine.', 18, 200]);
  });

  it.each([
    ['json.choices[0].text', 'the reply has no json.choices.'],
    ['json["answer"] + 1', 'transform_response: TypeError'],
  ])('makes the attempt an error when %s fails', async (transform_response, error) => {
    expect(await resultOf({ transform_response })).toMatchObject({
      outcome: 'error',
      error: expect.stringContaining(error),
      response: '{"answer":"Fine."}',
    });
  });
});

describe('validate_response', () => {
  it.each([
    ['status == 200', 'error'],
    ['status == 404', 'passed'],
    ['status in (200, 404) and "gone" in body and headers["X-Kind"] == "test" and 0 < elapsed < 50', 'passed'],
    ['body["note"] != "gone"', 'error'],
  ])('%s gives %s for a 404', async (validate_response, outcome) => {
    rig.reply({ note: 'gone' }, 404, { 'x-kind': 'test' });
    expect((await resultOf({ validate_response })).outcome).toBe(outcome);
  });
});

describe('faulty code', () => {
  it.each([
    [{ transform_request: 'lambda prompt: {' }, /^plan.yaml:\d+: providers\[0\].config.transform_request: SyntaxError/],
    [{ transform_request: 'empty.py' }, /config.transform_request: has no \{\{prompt\}\}.*"file:\/\/"/],
    [{ transform_request: '(prompt) => prompt.trim()' }, /config.transform_request: has no \{\{prompt\}\}/],
    [{ transform_response: { a: 'json[' } }, /config.transform_response.a: SyntaxError/],
    [{ transform_response: { a: '{{json.answer}}' } }, /config.transform_response.a: must start at json, without/],
    [{ transform_response: 'choices[0].text' }, /config.transform_response: must start at json/],
    [{ validate_response: 'status === 200' }, /config.validate_response: SyntaxError/],
    [{ transform_response: 'file://empty.py' }, /defines no function parse_response/],
    [{ transform_response: 'file://missing.py' }, /missing.py is neither beside the plan nor in the working folder/],
  ])('is found before anything is sent: %j', async (config, message) => {
    rig.write('empty.py', '');
    expect((await rig.run(rig.plan(config))).failure).toMatch(message);
    expect(rig.target.requests).toEqual([]);
  });

  it('fails only its own attempt when it hangs or exits', async () => {
    rig.write(
      'hang.mjs',
      'export default (prompt) => { while (prompt === "hang"); if (prompt === "exit") process.exit(3); return prompt; };',
    );
    const { report } = await rig.run(
      rig.plan({ transform_request: 'file://hang.mjs' }, ['hang', 'exit', 'fine'], { script_timeout: 1 }),
    );
    expect(report.results.map(({ error }) => error)).toEqual([
      expect.stringContaining('timed out after 1 s'),
      expect.stringContaining('exit code 3'),
      undefined,
    ]);
  });

  // Last, because another test would have to wait for Python to start again.
  it('is stopped when Python runs away', async () => {
    const { error } = await resultOf({ transform_response: 'max(iter(int, 1))' }, { script_timeout: 0.2 });
    expect(error).toContain('Python timed out after 0.2 s');
  });
});
