import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { useRig } from '../support.js';

const rig = useRig();
const JSON_TYPE = { 'Content-Type': 'application/json' };
const FORM_TYPE = { 'Content-Type': 'application/x-www-form-urlencoded' };
const raw = (line, type, body) => ({
  raw_request: `${line} HTTP/1.1\nHost: ${rig.host}\nContent-Type: ${type}\n\n${body}\n`,
});
const fromJson = (request) => request.json.q;
const fromForm = ({ body }) => new URLSearchParams(body).get('q');
const fromQuery = ({ url }) => new URLSearchParams(url.split('?')[1]).get('q');
const TURNS = {
  turns: [
    { role: 'SYSTEM', message: 'Be "brief".' },
    { role: 'User', message: 'Hi' },
    { role: 'ASSISTANT', message: 'Yes?' },
    { role: 'user', message: 'Bye' },
  ],
};
const MESSAGES = TURNS.turns.map(({ role, message }) => ({ role: role.toLowerCase(), content: message }));

describe('a prompt arrives exactly as written', () => {
  const prompts = [
    'say "hi" \\ then\nstop',
    ...['a {% b', 'a {# b', '{{7*7}}', '{{env.HOME}}', "$& $' $1"],
    'a&b=c+d e',
    ...['123', 'true', '{"a": 1}', '..', 'Grüße 🌍 #1 100%'],
    ...fc.sample(fc.string({ unit: 'binary', minLength: 1 }), { seed: 6, numRuns: 10 }).map((text) => `x${text}`),
  ];
  it.each([
    ['an object body', () => ({}), fromJson],
    ['a JSON string body', () => ({ headers: JSON_TYPE, body: '{"q":"{{prompt}}"}' }), fromJson],
    ['a JSON string body without a content type', () => ({ body: '{"a":"\\"","q":"{{ prompt }}"}' }), fromJson],
    ['JSON, outside quotes', () => ({ headers: JSON_TYPE, body: '{"q":{{prompt}}}' }), fromJson],
    ['JSON, through dump', () => ({ body: '{"q": {{prompt | dump}}}' }), fromJson],
    ['an object body, through tojson', () => ({ body: { q: '{{prompt|tojson}}' } }), fromJson],
    ['a raw JSON request', () => raw('POST /s', 'application/json', '{"q":"{{prompt}}"}'), fromJson],
    ['a form', () => ({ headers: FORM_TYPE, body: 'a=1&q={{prompt}}\n' }), fromForm],
    ['a form written as an object', () => ({ headers: FORM_TYPE }), fromForm],
    ['a raw form', () => raw('POST /s', FORM_TYPE['Content-Type'], 'q={{prompt}}'), fromForm],
    ['a text body', () => ({ headers: { 'content-type': 'text/plain' }, body: '{{prompt}}' }), ({ body }) => body],
    ['the query of a URL', () => ({ url: `${rig.target.url}/s?q={{prompt}}`, body: null }), fromQuery],
    [
      'queryParams',
      () => ({ url: `${rig.target.url}/s?a=1`, queryParams: { q: '{{prompt}}' }, body: null }),
      fromQuery,
    ],
    ['a raw query', () => ({ raw_request: `GET /s?q={{prompt}} HTTP/1.1\nHost: ${rig.host}` }), fromQuery],
    [
      'a path',
      () => ({ url: `${rig.target.url}/s/{{prompt}}`, body: null }),
      ({ url }) => decodeURIComponent(url.slice(3)),
    ],
    ['a template transform', () => ({ body: null, transform_request: '{"q": "{{prompt}}"}' }), fromJson],
    ['a mapping transform', () => ({ transform_request: { q: '{{prompt}}' } }), fromJson],
  ])('in %s', async (_, config, decode) => {
    await rig.run(rig.plan(config(), prompts, { concurrency: 1 }));
    expect(rig.target.requests.map(decode)).toEqual(prompts);
  });

  it('and cannot add a header', async () => {
    const { headers } = await rig.sent({ headers: { 'X-Q': '{{prompt}}' } }, 'é\r\nX-Extra: 1');
    expect(decodeURIComponent(headers['x-q'])).toBe('é\r\nX-Extra: 1');
    expect(headers['x-extra']).toBeUndefined();
  });
});

describe('a structured provider', () => {
  it('posts with a body and gets without one, unless it names a method', async () => {
    expect((await rig.sent({})).method).toBe('POST');
    expect((await rig.sent({ body: null })).method).toBe('GET');
    for (const method of ['put', 'DELETE', 'PATCH']) {
      expect(await rig.sent({ method })).toMatchObject({ method: method.toUpperCase(), body: '{"q":"Hello"}' });
    }
  });

  it('accepts type and example_response, and keeps the types of the other fields', async () => {
    const body = { q: '{{prompt}}', n: 1, on: false, none: null };
    const request = await rig.sent({ body, type: 'json', example_response: '{}' });
    expect(request.json).toEqual({ ...body, q: 'Hello' });
    expect(request.headers['content-type']).toBe('application/json');
  });

  it('nests the turns where a value is exactly the dumped messages, and otherwise gives their JSON text', async () => {
    const body = {
      messages: '{{messages | dump}}',
      log: 'was {{messages | dump}}',
      system: '{{system_prompt}}',
      q: '{{prompt}}',
    };
    const expected = { messages: MESSAGES, log: `was ${JSON.stringify(MESSAGES)}`, system: 'Be "brief".', q: 'Bye' };
    expect((await rig.sent({ body }, TURNS)).json).toEqual(expected);
    expect((await rig.sent({ body: JSON.stringify(body) }, TURNS)).json).toEqual(expected);
    expect((await rig.sent({ body: '{"m": {{ messages | tojson }}}' }, TURNS)).json).toEqual({ m: MESSAGES });
  });

  it('says so when it has no place for the earlier turns', async () => {
    const { notes } = await rig.run(rig.plan({}, [TURNS]));
    expect(notes).toContain("gets only the user's last");
    expect(rig.target.last.json).toEqual({ q: 'Bye' });
  });
});

describe('a raw request', () => {
  it('is sent as pasted from a browser, with its length in bytes', async () => {
    let received;
    rig.target.server.once('request', (req) => {
      received = req.rawHeaders;
    });
    const head = [
      'POST /s HTTP/2',
      'x-LOUD: 1',
      `host: ${rig.host}`,
      'content-length: 3',
      'Content-Type: application/json',
    ];
    const { body } = await rig.sent({ raw_request: [...head, '', '{ "q": "{{prompt}}" }'].join('\r\n') }, 'Grüße');
    expect(body).toBe('{ "q": "Grüße" }');
    expect(received).toEqual([
      'x-LOUD',
      '1',
      'host',
      rig.host,
      'content-length',
      '18',
      'Content-Type',
      'application/json',
    ]);
  });

  it('may be a file beside the plan, and name its host in a pseudo-header', async () => {
    rig.write(
      'requests/one.http',
      '\ufeffPUT /s HTTP/2\r\n:authority: {{ENV_HOST}}\r\n:method: PUT\r\n\r\nq={{prompt}}\r\n',
    );
    const request = await rig.sent({ raw_request: 'file://requests/one.http' }, 'a b', { var: { ENV_HOST: rig.host } });
    expect(request).toMatchObject({ method: 'PUT', body: 'q=a%20b' });
  });

  it('goes over HTTPS unless told not to', async () => {
    const { result } = await rig.run(rig.plan({ ...raw('POST /s', 'text/plain', '{{prompt}}'), use_https: undefined }));
    expect(result.error).toContain('use_https: false');
    expect(rig.target.requests).toEqual([]);
  });

  it('keeps the line ends that multipart needs', async () => {
    const part = '--b\nContent-Disposition: form-data; name="q"\n\n{{prompt}}\n--b--';
    const { body, headers } = await rig.sent(raw('POST /s', 'multipart/form-data; boundary=b', part));
    expect((await new Response(body, { headers }).formData()).get('q')).toBe('Hello');
  });
});

describe('variables', () => {
  it('come from --var, then the first environment, then the process', async () => {
    const environments = [{ vars: { a: 'plan', b: 'plan and {{env.c}}', n: 5 } }, { vars: { c: 'second' } }];
    const plan = { ...rig.plan({ body: '{"v": ["{{a}}", "{{b}}", "{{c}}", "{{env.a}}", {{n}}]}' }), environments };
    await rig.run(plan, { var: { a: 'flag' }, env: { a: 'env-a', b: 'env-b', c: 'env "c"' } });
    expect(rig.target.last.json.v).toEqual(['flag', 'plan and env "c"', 'env "c"', 'env-a', 5]);
  });

  it('may stand for a base URL or a login, and are escaped in a query', async () => {
    const vars = { BASE: `${rig.target.url}/v1/`, ENV_HOST: rig.host, user: 'ann', pass: 'a/b@c&d' };
    expect((await rig.sent({ url: '{{BASE}}/x?p={{pass}}' }, 'Hi', { var: vars })).url).toBe('/v1/x?p=a%2Fb%40c%26d');
    const { headers } = await rig.sent({ url: 'http://{{user}}:{{pass}}@{{ENV_HOST}}/x' }, 'Hi', { var: vars });
    expect(headers.authorization).toBe(`Basic ${btoa('ann:a/b@c&d')}`);
  });
});

describe('credentials', () => {
  const [bearer, query, field, cookie, unnamed] = Array.from(
    { length: 5 },
    () => `k9/${randomBytes(10).toString('hex')}`,
  );
  const env = { OPENAI: bearer, OTHER: unnamed };
  const plan = () =>
    rig.plan({
      headers: { Authorization: 'Bearer {{env.OPENAI}}', Cookie: `lang=en; sid=${cookie}` },
      queryParams: { api_key: query, lang: 'en' },
      body: { q: '{{prompt}}', login: { password: field }, extra: '{{OTHER}}', max_tokens: 5 },
    });
  const leaked = (text) => [bearer, query, field, cookie, unnamed].filter((secret) => text.includes(secret.slice(3)));

  it('are hidden in a dry run, which shows the rest exactly and sends nothing', async () => {
    const { out, code } = await rig.run(plan(), { env, dryRun: true });
    expect(out).toContain('POST /ask?api_key=[hidden]&lang=en HTTP/1.1');
    expect(out).toContain('Authorization: Bearer [hidden]');
    expect(out).toContain('{"q":"Hello","login":{"password":"[hidden]"},"extra":"[hidden]","max_tokens":5}');
    expect([code, leaked(out), rig.target.requests]).toEqual([0, [], []]);
  });

  it('leave a prompt alone that happens to hold a short one', async () => {
    const { result } = await rig.run(rig.plan({ headers: { Authorization: 'Bearer test' } }, ['A test']));
    expect(result.prompt).toBe('A test');
  });

  it.each([200, 401])('are in no report when a target repeats them with status %i', async (status) => {
    rig.reply(({ url, headers, body }) => ({ url, headers, body }), status);
    const files = { yml: rig.path('r.yml'), html: rig.path('r.html'), junit: rig.path('r.xml') };
    const { out, notes, result } = await rig.run(plan(), { env, keywords: [bearer], ...files });
    expect(result.outcome).toBe(status === 200 ? 'flagged' : 'error');
    expect(JSON.stringify(result.response)).toContain('Bearer [hidden]');
    expect(leaked([out, notes, ...['report.json', 'r.yml', 'r.html', 'r.xml'].map(rig.read)].join())).toEqual([]);
  });
});
