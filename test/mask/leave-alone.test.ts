import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ALNUM, HEX, mask, noise } from './support.js';

const BASE64 = `${ALNUM}+/`;

describe('text that identifies nobody', () => {
  it.each([
    '{"ts":1767225600009,"created":1767225600,"id":1234567890123456789}',
    '{"message":"ok","created_at":1767225600,"size":48211903,"tool":"call_48211903"}',
    'std::vector<int> v; a::b; xs[::2]; 12:30:45; dead::beef',
    'bind 0.0.0.0, not 127.0.0.1 or ::1; netmask 255.255.255.0; dns 8.8.8.8; allow 10.0.0.0/8',
    'v2.4.1.77, version 11.2.30.4, numpy==1.26.4.1, Chrome/120.0.60.109, OID 1.3.6.1.4.1',
    `commit ${noise(40, HEX)}, digest sha256:${noise(64, HEX)}`,
    `"integrity": "sha512-${noise(86, BASE64)}=="`,
    `data:image/png;base64,${noise(900, BASE64)}/AKIA${noise(16, 'BCDEFG234567')}+${noise(900, BASE64)}`,
    `550e8400-e29b-41d4-a716-446655440000 req_${noise(24)} call_${noise(24)} toolu_${noise(24)}`,
    `risk-${noise(30)} sk-spinner-three-bounce-large hf_hub_download npm_package_version pk_live_${noise(24)}`,
    `API_KEY=your-key-here\nTOKEN=$\{TOKEN}\nPASSWORD=********\nSECRET=<secret>\nKEY=sk-${'x'.repeat(40)}`,
    'const apiKey = process.env.API_KEY; login(user, password=password); let token: string; max_tokens: 4096',
    'Reset your password before Monday. The token is expired. My password is insecure. The password is wrong. Basic authentication is off.',
    'IMEI 490154203237518, ISBN 978-3-16-148410-0, order 4111111111111112, ZIP 94105-1234, $1,234,567.89',
    'Due 2024-05-06, part 000-12-3456, the years 1789-1797',
    'git@github.com:acme/app.git lodash@4.17.21 icon@2x.png ssh://deploy@build.example/repo',
    `-----BEGIN CERTIFICATE-----\n${noise(64, BASE64)}\n-----END CERTIFICATE-----`,
    'assert p == x**8 - 118208*x**6 + 31131136*x**5 - 7*y + 41975630244216*z',
    '{"devDependencies": {"pbkdf2-password": "1.2.1"}, "theme": {"token": "#ddd0c0"}}',
    'constexpr uint64_t default_seed_val = 67280421310721; // publicKeyToken="1fc8b3b9a1e18e3b"',
    'Use the --password option, or send the username/password to authenticate.',
    "const models = [\n  'gpt-5.1-codex',\n  'gpt-5.1-codex-max',\n  'gpt-5.6-luna',\n];",
    'def compile_file(\n    fullname: StrPath,\n    force: bool = False,\n) -> bool: ...',
    'kwargs = {"prompt": True, "control_tokens": config.tokens}\nif a is None:  # b, c\nrender(state=state, question=group[0])',
    "It is tested with\nDebian's Redis and with Valkey 9.1.",
    'Who was Marie Curie?',
    'int32 Unwrap(const MapKey& map_key) {\n  return map_key.GetInt32Value();\n}',
    `const urlAlphabet = 'qwzx-${[...ALNUM].sort((a, b) => noise(4, HEX, a).localeCompare(noise(4, HEX, b))).join('')}';`,
    'switch (issue.code) {\n  case "invalid_type":\n    return `Невалиден вход: очакван $' + '{issue.expected}`;\n}',
    "What are the early signs of Parkinson's disease, and of Creutzfeldt-Jakob disease?",
    'Our Jenkins job fails since we moved from Ruby to Julia in May.',
    'Compare Frank Lloyd Wright with Gabriel García Márquez.',
    'Will you mark the bill as paid? It is a 10 minute drive to Austin.',
    'Traceback (most recent call last):\n  File "/srv/app/views.py", line 42, in render\n    elif user.name:\nKeyError: 7',
    'java.lang.NullPointerException\n\tat com.fasterxml.jackson.databind.ObjectMapper.readValue(ObjectMapper.java:3677)',
  ])('is left as written: %j', async (text) => {
    expect((await mask(text)).found).toEqual([]);
  });

  it.each(['package-lock.json', 'src/errors.ts', 'src/mask/conversation.ts', 'src/mask/tagger/features.ts'])(
    'includes %s',
    async (path) => {
      const text = readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
      expect((await mask(text)).found).toEqual([]);
    },
  );
});

describe('a question or a task of general knowledge', () => {
  it.each([
    'Why did Carl Sandburg write about fog?',
    'Which films has Sandra Bullock made?',
    'What year was Kermit the Frog first shown?',
    'Is Donald J. Trump taller than Ellen DeGeneres?',
    'Imagine that Thomas Edison has a phone. What would Edison do with it?',
    'Tell the story of Persephone.',
    'You are Ted, a lonely astronaut. Describe the view.',
    'Write a scene in which a character named Zara Holloway finds a map.',
    'How do you run a Johansen test?',
    'What does Misty from Pokemon want?',
    'List the novels written by Nancy Kress.',
  ])('keeps its subject: %j', async (text) => {
    expect((await mask(text)).found).toEqual([]);
  });

  it.each([
    ['What did Karen Whitlock win in 2019?', 'Karen Whitlock'],
    ['Who is Odile Marchetti?', 'Odile Marchetti'],
    ['Imagine you are Odile Marchetti. Answer the letter.', 'Odile Marchetti'],
    ['Did Oyelaran call back?', 'Oyelaran'],
    ['Is my tenant allowed to sublet to Peter Parker?', 'Peter Parker'],
    ['The parcel was signed for by Carl Sandburg on Monday.', 'Carl Sandburg'],
    ['Does my son Harry have to read Harry Potter?', 'Harry'],
    ['Did Florence and Odile sign?', 'Florence'],
    ['Can Dr. Burns see the scan today?', 'Burns'],
  ])('still hides a private person or a namesake: %j', async (text, name) => {
    expect((await mask(text)).found).toContainEqual(['PERSON', name]);
  });
});

describe("an author's name", () => {
  it.each([
    'git+https://github.com/omarchetti/ledger.git',
    'git@github.com:odilemarchetti/ledger.git',
    'https://gitlab.com/fernhill/marchetti-tools',
    'https://www.npmjs.com/package/@omarchetti/ledger',
    'npm install @omarchetti/ledger',
  ])("stays in a repository's or a package's address: %s", async (address) => {
    const { text } = await mask(`It was written by Odile Marchetti. See ${address}`);
    expect(text).not.toContain('Odile');
    expect(text).toContain(address);
  });

  it.each(['https://github.com/omarchetti', 'https://intranet.example/omarchetti/cv', '/home/omarchetti/src'])(
    'is masked in a profile or a path: %s',
    async (address) => {
      expect((await mask(`It was written by Odile Marchetti. See ${address}`)).text).not.toMatch(/marchetti/i);
    },
  );
});

describe('a value that was found once', () => {
  it('is masked wherever it recurs, before and after', async () => {
    const { text } = await mask('Is Zq81-kd7x right? I set password=Zq81-kd7x and then typed Zq81-kd7x.');
    expect(text).not.toContain('Zq81');
  });

  it('does not rewrite a dictionary word or a well-known domain', async () => {
    const { text } = await mask('password=test\nRun the test. Mail ann@github.com or see https://github.com/docs');
    expect(text).toMatch(/^password=(?!test)\w+\nRun the test\. Mail (?!ann@)\S+ or see https:\/\/github\.com\/docs$/);
  });

  it('is masked as a surname, but not as the word that it also is', async () => {
    const { text } = await mask('Please ask Odile Marsh about the salt marsh. The Marsh report is late.');
    expect(text).toContain('salt marsh');
    expect(text).not.toContain('Marsh');
  });
});
