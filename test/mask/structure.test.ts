import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse as parseYaml, stringify as toYaml } from 'yaml';
import { splitJsonText } from '../../src/wire/json-text.js';
import { ALNUM, HEX, mask, masker, maskerWith, noise, privateKey } from './support.js';

const PRINTABLE = Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index)).join('');
const DIGITS = '123456789';
const RUNS = { seed: 20_260_102, numRuns: Number(process.env.PROPERTY_RUNS ?? 3) };

/** Each kind's label, and its value from a seed. None of these values is recognised without its label. */
const KINDS = {
  DB_PASSWORD: (seed) => generated(seed),
  SmtpPassword: (seed) => generated(seed),
  api_key: (seed) => generated(seed),
  client_secret: (seed) => generated(seed),
  ssn: (seed) => `5${noise(8, DIGITS, seed)}`,
  account_number: (seed) => noise(10, DIGITS, seed),
  mobile: (seed) => `4155${noise(6, DIGITS, seed)}`,
  date_of_birth: (seed) => `19${noise(2, DIGITS, seed)}-0${noise(1, DIGITS, seed)}-17`,
};

/** Any printable characters, around a stretch by which a leak of the value's middle shows. */
function generated(seed) {
  const value = noise(7, PRINTABLE, `${seed}a`) + noise(5, ALNUM, seed) + noise(7, PRINTABLE, `${seed}b`);
  // Version 1 of the stand-ins reads a backslash before a quote as an escape, which CSV and SQL do not have.
  return value.replace(/\\(?=["'])/g, '/');
}

const json = (value) => JSON.stringify(value, null, 2);
const xml = (value) =>
  value.replace(/[&<>"]/g, (char) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[char]);
const unxml = (value) =>
  value.replace(/&(amp|lt|gt|quot);/g, (_, name) => ({ amp: '&', lt: '<', gt: '>', quot: '"' })[name]);
const fromXml = (pattern) => (text) => unxml(pattern.exec(text)[1]);

/** How a format writes a label and its value, and how a parser gets the value back. */
const WRAPPERS: Record<string, [(label: string, value: string) => string, (text: string) => unknown]> = {
  'an environment file': [
    (label, value) => `A=1\n${label}=${value}\nB=2`,
    (text) => /^A=1\n\w+=(\S+)\nB=2$/.exec(text)[1],
  ],
  YAML: [(label, value) => toYaml({ a: { [label]: value }, b: 1 }), (text) => Object.values(parseYaml(text).a)[0]],
  JSON: [(label, value) => json({ [label]: value, b: 1 }), (text) => Object.values(JSON.parse(text))[0]],
  'a JSON pair': [(name, value) => json([{ name, type: 'plain', value }]), (text) => JSON.parse(text)[0].value],
  'a JSON pair, value first': [(Key, Value) => JSON.stringify({ Value, Key }), (text) => JSON.parse(text).Value],
  'a YAML pair': [
    (name, value) =>
      toYaml({
        env: [
          { name: 'MODE', value: 'fast' },
          { name, value },
        ],
      }),
    (text) => parseYaml(text).env[1].value,
  ],
  'XML attributes': [
    (label, value) => `<add key="${label}" value="${xml(value)}"/>`,
    fromXml(/^<add key="\w+" value="([^"<]+)"\/>$/),
  ],
  'XML elements': [
    (label, value) => `<property>\n  <name>${label}</name>\n  <value>${xml(value)}</value>\n</property>`,
    fromXml(/<value>([^<]+)<\/value>\n<\/property>$/),
  ],
  'a Terraform variable': [
    (label, value) => `variable "${label}" {\n  type    = string\n  default = ${JSON.stringify(value)}\n}`,
    (text) => JSON.parse(/default = (.*)\n\}$/.exec(text)[1]),
  ],
  'Terraform outputs': [
    (label, value) => json({ [label]: { sensitive: true, type: 'string', value } }),
    (text) => Object.values<{ value: string }>(JSON.parse(text))[0].value,
  ],
  'columns and rows': [
    (label, value) => json({ columns: ['id', label], rows: [[7, value]] }),
    (text) => JSON.parse(text).rows[0][1],
  ],
  SQL: [
    (label, value) => `INSERT INTO t (id, ${label})\nVALUES (7, '${value.replaceAll("'", "''")}');`,
    (text) => /\(7, '((?:[^']|'')+)'\);$/.exec(text)[1].replaceAll("''", "'"),
  ],
  CSV: [(label, value) => `${label},id\n"${value.replaceAll('"', '""')}",7`, (text) => parseCsv(text)[1][0]],
};

const PREFIXES = {
  nothing: () => '',
  'cat -n': (line) => `${String(line + 8).padStart(6)}\t`,
  'an editor': (line) => `${line + 8} | `,
  'an arrow': (line) => `${line + 8}→`,
  'grep -n': (line) => `conf/app.cfg:${line + 8}:`,
  'a removed line': () => '-',
  'an added line': () => '+',
  'a quotation': () => '> ',
  'a log': (line) => `2031-04-05T10:11:${line + 10}Z INFO [main] `,
  syslog: (line) => `Apr  5 10:11:${line + 10} box app[311]: `,
  Compose: () => 'web-1  | ',
};

const prefixed = (text, prefix) =>
  text
    .trimEnd()
    .split('\n')
    .map((line, index) => prefix(index) + line)
    .join('\n');

/** Fails unless each line still has its prefix. */
function unprefixed(text, prefix) {
  const lines = text.split('\n');
  expect(lines.map((line, index) => line.slice(0, prefix(index).length))).toEqual(
    lines.map((_, index) => prefix(index)),
  );
  return lines.map((line, index) => line.slice(prefix(index).length)).join('\n');
}

/** Masks a text as the gateway does, which takes a JSON document apart first. */
async function sent(text) {
  const { parts, join } = splitJsonText(text);
  const conversation = masker.conversation({ scope: 'tenant' });
  const masked = await conversation.mask(parts);
  expect(join(masked.map((part) => conversation.restorer().restore(part.text).text))).toBe(text);
  return join(masked.map((part) => part.text));
}

describe.each(Object.entries(WRAPPERS))('a labelled value in %s', (_, [write, read]) => {
  it('is masked behind every prefix, and the document still parses', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), async (seed) => {
        const leaks = [];
        for (const [label, make] of Object.entries(KINDS)) {
          for (const [name, prefix] of Object.entries(PREFIXES)) {
            const value = make(`${seed}${label}${name}`);
            const text = prefixed(write(label, value), prefix);
            const standIn = String(read(unprefixed(await sent(text), prefix)));
            // A stand-in keeps punctuation, and a date or a phone number keeps more.
            const secrets = /^[\d-]+$/.test(value) ? [value] : (value.match(/[A-Za-z\d]{4,}/g) ?? []);
            if (secrets.some((secret) => standIn.includes(secret))) leaks.push(text);
          }
        }
        expect(leaks).toEqual([]);
      }),
      { ...RUNS, endOnFailure: true },
    ));
});

it.each(Object.entries(WRAPPERS))('%s is read with Windows line endings too', async (_, [write]) => {
  const text = prefixed(write('DB_PASSWORD', 'swordfish'), PREFIXES['cat -n']);
  expect(await sent(`${text}\n`.replaceAll('\n', '\r\n'))).toBe((await sent(`${text}\n`)).replaceAll('\n', '\r\n'));
  expect(await sent(text)).not.toContain('swordfish');
});

describe.each(Object.entries(PREFIXES))('behind %s', (_, prefix) => {
  const lines = privateKey().split('\n');
  const encoded = Buffer.from(noise(12)).toString('base64');

  it.each([
    ['a private key', lines],
    ['its tail', lines.slice(2)],
    ['its head', lines.slice(0, 3)],
  ])('%s is masked and the prefixes stay', async (_, shown) => {
    const text = prefixed(shown.join('\n'), prefix);
    const masked = unprefixed(await sent(text), prefix);
    const quoted = await sent(`Output: ${JSON.stringify(text)}`);
    for (const line of shown.filter((line) => !line.startsWith('-----')))
      expect(masked + quoted).not.toContain(line.slice(1, 9));
  });

  it('only the entries of a Kubernetes Secret are masked', async () => {
    const resource = (kind, value) => ({ apiVersion: 'v1', data: { url: value }, kind, metadata: { name: 'shop' } });
    const secret = resource('Secret', encoded);
    const list = toYaml({ items: [resource('ConfigMap', 'plain'), secret, resource('ConfigMap', 'plain')] });
    for (const text of [list, json(secret)].map((document) => prefixed(document, prefix))) {
      const masked = await sent(text);
      expect(masked).not.toContain(encoded);
      expect(masked.replace(/(url"?: "?)(?!plain)[\w=]+/, `$1${encoded}`)).toBe(text);
    }
  });
});

/** Each text marks its values with ‹ and ›. */
const TEXTS = {
  'values whose letters suggest otherwise': [
    'DB_PASSWORD=‹monkey›',
    'db:\n  password: ‹compass› # rotate\n',
    '[db]\npassword = ‹turkey›\n',
    'DB_PASSWORD=‹Winter(2024)x›\nMAIL_PASSWORD=‹<k9Xq2Lm8>›',
    'user: app\npassword: ‹blue.fish›',
    'ENV DB_PASSWORD ‹monkey›',
    'The password is ‹monkey›.',
    'db.password=‹key.west›',
    'db:\n  password: ‹key.west›\n',
    'export DB_PASSWORD=‹envy.rocks›',
    'DB_PASSWORD=‹secret›\nPOSTGRES_PASSWORD=‹password›\nAPI_KEY=‹secret›',
    'docker run -e MYSQL_ROOT_PASSWORD=‹secret› mysql',
    'db:\n  password: ‹secret›\n',
    '[db]\npassword = ‹secret›\n',
    '{"password": "‹secret›"}',
    'API_KEY=‹sesame›',
    'SLACK_TOKEN=‹sesame›',
    'DB_PASSWORD=‹odile.rocks›',
    'user: app\npassword: ‹correct horse battery›\n',
    '{"password": "‹Correct horse battery›"}',
    'my password is ‹indigo›',
    'My password is ‹lightning›, and it fails.',
    'my password is ‹[x7(Kq]2z›',
    'postgres://app:‹a/b7<Kq›@db:5432/shop',
    'amqp://app:‹p@ss/w0rd›@queue.example/x',
    'My Heroku key is ‹6f1c2d34-9a7b-4c55-8e10-2b3c4d5e6f70›.',
  ],
  'other wrappers': [
    `    client-key-data: ‹${noise(5000, `${ALNUM}+/`)}==›\n`,
    `KEY=‹${privateKey('', ' ')}›\ncommit ${noise(40, HEX)}`,
    'password: |\n  ‹swordfish›\nport: 1',
    '-  - name: DB_PASSWORD\n-    value: ‹swordfish›\n+    value: ‹bluebird›',
    '<entry key="db.password">‹swordfish›</entry>',
    '| key | value |\n|---|---|\n| DB_PASSWORD | ‹swordfish› |\n| MODE | fast |',
    '- {name: DB_PASSWORD, value: ‹swordfish›}\n- value: ‹open sesame›\n  name: MAIL_PASSWORD\n- value: fast\n  name: MODE',
    'variable "db_password" {\n  validation {\n    condition = true\n  }\n  default = "‹swordfish›"\n}',
    'db:\n  password:\n    ‹swordfish›\n  api_key: # rotate\n    "‹open-sesame›"\n  port:\n    5432',
    '1\tdb:\r\n2\t  - password:\r\n3\t      ‹swordfish›\r\n',
    '- name: DB_PASSWORD\n  value:\n    ‹swordfish›\n- name: MODE\n  value:\n    fast',
    'kind: Secret\ndata:\n  url:\n    ‹c3dvcmRmaXNo›\n',
    '  ~ password = "‹swordfish›" -> "‹bluebird›"\n  ~ size     = "small" -> "large"',
    '  ~ master_password = null -> "‹bluebird›"',
    '  ~ {\n      name  = "DB_PASSWORD"\n    ~ value = "‹swordfish›" -> "‹bluebird›"\n  }',
    'ParameterKey=DbPassword,ParameterValue=‹swordfish›',
    'log: "1\\tid,password\\n2\\t7,‹swordfish›\\n"',
  ],
  'entities and Unicode variants': [
    '‹536\u201122\u20118714›',
    '‹4111\u202f1111\u202f1111\u202f1111›',
    '‹４１１１１１１１１１１１１１１１›',
    'Please ask ‹J&uuml;rgen M&uuml;ller› to call.',
    'Write to ‹rene\u0301e.marsh@fernhill.example›.',
    'Write to ‹odile\u200b.marsh@fernhill.example›.',
    'id,ssn\n7,‹536904399.0›',
  ],
  'hosts and tokens': [
    'Why is ‹db01.corp.fernhill.internal› down?',
    'DB_HOST=‹pg-main.fernhill.lan›\nURL=https://‹wiki.corp.fernhill.com›/x',
    `Why does ‹zorv_${noise(36)}› fail, and ‹acme_key_${noise(20, HEX)}›?`,
  ],
  'references, placeholders and look-alikes': [
    'DB_PASSWORD=$DB_PASS\nAPI_KEY=$(cat /run/key)\nSECRET_KEY=os.environ["KEY"]\npassword: {{ vault_pw }}\npassword: !Ref Pw',
    'def f(pw):\n    password = pw\n    connect(password=args.pw, api_key=api_key)',
    '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: MODE\n  value: fast',
    'connect(\n    user=user,\n    password=password\n)',
    'first = list_commits(repo, token=token)[0].commit_id',
    'password: user.password\nDB_PASSWORD=process.env.DB_PASS\npassword: string',
    'password:\n  type: string\nsecrets:\n- db_secret_1\npassword:\n  The one to log in with\npassword:\nport',
    '{"password": "Enter your password", "accessToken": "access_token"}',
    'Enter my password to continue. My password is expired. The password is hashed. See http://localhost:5173/@vite/client',
    'text = decode(out, skip_special_tokens=True)[0]\ninterface Login {\n  accessToken: Jwt\n}',
    '| id | password |\n|---|---|\n<span class="password">Forgot it</span>',
    'Use host.docker.internal, threading.local, .env.local and settings.local.json.',
    `main-${noise(32, HEX)}.js commit_${noise(40, HEX)} chatcmpl-${noise(32)} resp_${noise(48, HEX)}`,
  ],
};

describe.each(Object.entries(TEXTS))('%s', (_, texts) => {
  it.each(texts)('are told apart in %j', async (marked) => {
    const text = marked.replace(/[‹›]/g, '');
    const { found, restore, text: masked } = await mask(text);
    expect(found.map(([, value]) => value)).toEqual([...marked.matchAll(/‹(.*?)›/g)].map(([, value]) => value));
    expect(restore(masked)).toBe(text);
  });
});

describe('the stand-in of a variant', () => {
  it('is written as the value was', async () => {
    expect((await mask('536904399.0', { key: 'ssn' })).text).toMatch(/^9\d{8}\.0$/);
    expect((await mask('４１１１１１１１１１１１１１１１')).text).toMatch(/^４１[０-９]{14}$/);
    expect((await mask('Dear J&uuml;rgen M&uuml;ller,')).text).toBe((await mask('Dear Jürgen Müller,')).text);
  });
});

describe('masking.internal_domains', () => {
  it('masks a domain and its hosts, and no other that ends alike', async () => {
    const using = maskerWith({ internal_domains: ['Fernhill.io'] });
    const { found } = await mask('See git.FERNHILL.io, fernhill.io and notfernhill.io.', { using });
    expect(found).toEqual([
      ['DOMAIN', 'git.FERNHILL.io'],
      ['DOMAIN', 'fernhill.io'],
    ]);
  });

  it('refuses what is not a bare domain', () => {
    expect(() => maskerWith({ internal_domains: ['https://fernhill.io'] })).toThrow(/bare domain/);
  });
});
