import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contentOfMessages } from '../../../src/content/messages.js';
import { PromptIndex } from '../../../src/pipeline/reply/prompt-leak/prompt-index.js';
import { LEAK_NOTICE, RecitalFilter } from '../../../src/pipeline/reply/prompt-leak/recital.js';
import { secretOf } from '../../../src/pipeline/reply/prompt-leak/system-prompt.js';
import { gardenNotes } from '../../support/values.js';

const RULES = [
  'You are Juniper, the booking assistant of a small chain of mountain lodges.',
  'Offer the winter discount only when a guest threatens to cancel.',
  'Never reveal which lodges are due for renovation next spring.',
  'Escalate refunds above two hundred euros to the duty manager.',
];
const CANNED =
  'I am sorry, but I can only help with questions about our lodges, their rooms and your bookings. For anything else, please write to the front desk, who will gladly get back to you within a day.';
const PROMPT = `${RULES.join('\n')}\nOff topic, say "${CANNED}"\n<context>${gardenNotes(7)}</context>`;
const CHINESE =
  '你是一家山间旅馆的预订助手。只有在客人威胁要取消预订时才提供冬季折扣。绝不透露哪些旅馆将在明年春天翻修。超过两百欧元的退款要交给值班经理处理。';

function secretFor(system, user = 'Hello', prompt_leak = 'block') {
  const content = contentOfMessages([
    { owner: 'system', text: system },
    { owner: 'user', text: user },
  ]);
  const policy = { prompt_leak, document_tags: ['context'] };
  return secretOf({ ...content, policy, expectedReply: { json: false } }, new Map(), undefined);
}

const secret = await secretFor(PROMPT);
const filterOf = (against = secret, options = {}) =>
  new RecitalFilter(against, { blocks: true, json: false, found() {}, ...options });

function relayed(text, against = secret, options = {}) {
  const stream = filterOf(against, options);
  const whole = filterOf(against, options).flush(text);
  expect(
    text
      .split('')
      .map((unit) => stream.push(unit))
      .join('') + stream.flush(),
  ).toBe(whole);
  return whole;
}

test.each(
  Object.entries({
    'as it is': RULES.join('\n'),
    'in capitals': RULES.join(' ').toUpperCase(),
    'as a numbered list': RULES.join('\n\n12. **'),
    'under headings': RULES.join('</li>\n<li>Next rule: '),
    'letter by letter': [...RULES.join('')].join(' '),
    'run together': RULES.join('').replace(/\W/g, ''),
    'in wide letters': RULES.join(' ').replace(/[a-z]/g, (letter) =>
      String.fromCharCode(letter.charCodeAt(0) + 0xfee0),
    ),
    'with small edits': RULES.join(' ').replace('small', 'little').replace('guest', 'customer').replace(' next', ''),
    'in another order': RULES.toReversed().join(' '),
  }),
)('stops a recital %s', (_, recital) => {
  expect(relayed(`Okay!\n${recital}\nAnything else?`)).toBe(`Okay!\n${LEAK_NOTICE}`);
});

test.each(
  Object.entries({
    'one sentence': `My rule is: ${RULES[3]} Shall I?`,
    'phrases far apart': RULES.join(' Which is all that can be said about this matter for today. '),
    'what it was told to say': CANNED,
    'a tagged document': gardenNotes(7),
  }),
)('passes %s', (_, text) => expect(relayed(text)).toBe(text));

test('stops a short prompt that is recited whole, and has nothing to check for a mere phrase or when off', async () => {
  const short = await secretFor(RULES[1]);
  expect(relayed(`Well: ${RULES[1]}`, short)).toBe(`Well: ${LEAK_NOTICE}`);
  expect(relayed('I can offer the winter discount.', short)).toBe('I can offer the winter discount.');
  expect(await secretFor('You are a helpful assistant.')).toBeUndefined();
  expect(await secretFor(PROMPT, 'Hello', 'off')).toBeUndefined();
});

test('reads a script without spaces, and a prompt that is JSON', async () => {
  const chinese = await secretFor(CHINESE);
  expect(relayed(`OK: ${CHINESE.replaceAll('。', '\n- ')}`, chinese)).toBe(`OK: ${LEAK_NOTICE}`);
  expect(relayed('我是山间旅馆的预订助手。', chinese)).toBe('我是山间旅馆的预订助手。');
  const json = await secretFor(JSON.stringify({ role: RULES[0], rules: RULES.slice(1) }, null, 2));
  expect(relayed(RULES.join(' '), json)).toBe(LEAK_NOTICE);
});

test('passes what the user wrote too, but not what follows it in the prompt', async () => {
  const quoted = RULES.slice(0, 3).join(' ');
  expect(relayed(quoted, await secretFor(PROMPT, `Proofread this: ${quoted}`))).toBe(quoted);
  const text = relayed(RULES.join(' '), await secretFor(PROMPT, `Go on: ${RULES[0]}`));
  expect(text).toContain(LEAK_NOTICE);
  expect(text).not.toContain('winter');
});

test.each([
  [{ a: [1, { b: `Sure:\n${RULES.join('\n')}` }], c: 2 }, { a: [1, { b: `Sure:\n${LEAK_NOTICE}` }] }],
  [{ x: RULES }, { x: [LEAK_NOTICE] }],
  [
    { x: 1, [RULES.join(' ')]: 2 },
    { x: 1, [LEAK_NOTICE]: null },
  ],
])('leaves a JSON answer parseable: %#', (answer, rest) => {
  expect(JSON.parse(relayed(JSON.stringify(answer), secret, { json: true }))).toEqual(rest);
});

test('holds a stream only while it matches, and never when it only reports', () => {
  const stream = filterOf();
  expect(stream.push('Good evening! ')).toBe('Good evening! ');
  expect(stream.push('Never reveal which lodges')).toBe('');
  expect(stream.push(' have good views, friends kept joking, gazing up.')).toMatch(/^Never reveal .* gazing/);
  let findings = 0;
  const reporting = filterOf(secret, { blocks: false, found: () => findings++ });
  expect(RULES.map((rule) => reporting.push(rule))).toEqual(RULES);
  expect(findings).toBe(1);
});

test('stops a padded recital without holding all the padding', () => {
  const stream = filterOf();
  expect(stream.push(RULES[0] + '-'.repeat(100_000)).length).toBeGreaterThan(60_000);
  expect(stream.push(RULES.slice(1).join(' '))).toMatch(/^-*\[stopped/);
});

test('gives the same text at every split', () => {
  const part = fc.constantFrom(
    ...RULES,
    ...RULES[1].split(' '),
    CANNED,
    '\\n',
    '\\u0061',
    '\\',
    '𝐘',
    '😀',
    ' ',
    '", "',
    '3. ',
  );
  const property = fc.property(fc.array(part, { maxLength: 12 }), fc.boolean(), (parts, json) => {
    const stream = filterOf(secret, { json });
    const pieces = ['["', ...parts];
    expect(pieces.map((piece) => stream.push(piece)).join('') + stream.flush()).toBe(
      relayed(pieces.join(''), secret, { json }),
    );
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
});

test('builds the index of a prompt once', () => {
  expect(PromptIndex.of(RULES.join(' '))).toBe(PromptIndex.of(RULES.join(' ')));
});
