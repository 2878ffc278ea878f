import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { mask, masker, maskerWith, streamed } from './support.js';

const RUNS = { seed: 20_260_102, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) };
/** The brackets say where the values are, so that the tests choose how they overlap. */
const marked = maskerWith({
  threshold: 1,
  patterns: [
    { type: 'PERSON', pattern: '<([^<>]+)>' },
    { type: 'STREET_ADDRESS', pattern: '\\{([^{}]+)\\}' },
  ],
});

afterAll(() => Promise.all([masker.close(), marked.close()]));

describe('values that overlap or touch', () => {
  it.each([
    'Ask Kim Shaw Wood. Kim Shaw Wood 58 Pine Road, Austin',
    'Kim Shaw Wood 58 Pine Road, Austin. Ask Kim Shaw Wood.',
  ])('come back exactly: %s', async (text) => {
    const masked = await mask(text);
    expect(masked.text).not.toMatch(/Kim|Shaw|Wood|58|Pine/);
    expect(masked.restore(masked.text)).toBe(text);
  });

  it("do not take the next line's first letter for a stand-in's initial", async () => {
    const initial = (await mask('<Lindqvist X>', { using: marked })).text.at(-2);
    const text = `<Lindqvist X> wrote.\nTo: Lindqvist\n${initial}-bcc:`;
    const masked = await mask(text, { using: marked });
    expect(masked.restore(masked.text)).toBe(text);
  });

  it('come back exactly where an initial runs into the next word', async () => {
    const text = 'Kim BKim 7 <Kim B>';
    const masked = await mask(text, { using: marked });
    expect(masked.restore(masked.text)).toBe(text);
  });

  const word = fc.constantFrom(
    'Kim',
    'Shaw',
    'Lindqvist',
    'LINDQVIST',
    'kshaw',
    'K.',
    'Pine',
    'Road',
    '58',
    '7',
    ...'ABCDEFGHJK',
  );
  const phrase = fc.array(word, { minLength: 1, maxLength: 4 });
  const stretches = phrase.chain((words) =>
    fc.array(
      fc.tuple(
        fc.oneof(fc.subarray(words, { minLength: 1 }), phrase),
        fc.constantFrom('<>', '{}', '', ''),
        fc.constantFrom(' ', ' ', '\n', ', ', '-', ''),
      ),
      { minLength: 2, maxLength: 10 },
    ),
  );
  const write = ([words, [open = '', close = ''], glue]) => `${open}${words.join(' ')}${close}${glue}`;

  it('come back exactly, from one piece or several', () =>
    fc.assert(
      fc.asyncProperty(stretches, fc.nat(9), fc.nat(50), async (parts, cut, scope) => {
        const texts = [parts.slice(0, cut), parts.slice(cut)].map((half) => half.map(write).join(''));
        const conversation = marked.conversation({ scope: String(scope) });
        const masked = await conversation.mask(texts.map((text) => ({ text })));
        const stored = marked.conversation({ scope: String(scope), known: conversation.added() }).restorer();
        expect(masked.map(({ text }) => stored.restore(text).text)).toEqual(texts);
      }),
      RUNS,
    ));
});

describe('people who share a first stand-in', () => {
  const open = () => marked.conversation({ scope: 'tenant' });
  const pairs = [];

  beforeAll(async () => {
    const owners = new Map();
    for (let number = 0; pairs.length < 2; number++) {
      const name = `Zq${[...String(number)].map((digit) => 'aeioubdfgk'[digit]).join('')}son`;
      const [{ text }] = await open().mask([{ text: `<${name}>` }]);
      if (owners.has(text)) pairs.push([owners.get(text), name]);
      owners.set(text, name);
    }
  });

  /** Sends a history, and has the model repeat one of the texts that it was sent. */
  async function exchange(history, repeated) {
    const conversation = open();
    const sent = await conversation.mask(history.map(({ piece }) => piece));
    const { text, fields } = conversation.restorer().restore(sent[repeated].text);
    const reply = { shown: text, piece: { text: sent[repeated].text, verbatim: true, uses: fields } };
    return { sent: sent.map((piece) => piece.text), reply, restorer: conversation.restorer() };
  }
  const user = (text) => ({ shown: text, piece: { text } });

  it('keep their stand-ins once the first turn is dropped', async () => {
    const [first, second] = pairs[0];
    const { reply } = await exchange([user(`<${first}> owes us.`)], 0);
    const next = await exchange([user(`<${second}> has paid.`), reply], 1);
    expect(next.sent[1]).toBe(reply.piece.text);
    expect(next.reply.shown).toBe(`<${first}> owes us.`);
  });

  it('are told apart by a surname alone, where the reply had the full name', async () => {
    const [first, second] = pairs[0];
    const { reply } = await exchange([user(`<Odile ${first}>`)], 0);
    const { restorer } = await exchange([user(`<${second}>`), reply], 1);
    expect(restorer.restore(reply.piece.text.split(' ')[1]).text).toBe(`${first}>`);
  });

  it('are not given a stand-in that a signed text holds, which stays as it is', async () => {
    const [first, second] = pairs[0];
    const { text, uses } = (await exchange([user(`<${first}>`)], 0)).reply.piece;
    const signed = { piece: { text, verbatim: true, mentions: uses } };
    const { sent, reply } = await exchange([user(`<${second}>`), signed], 1);
    expect(sent[0]).not.toBe(text);
    expect([sent[1], reply.shown]).toEqual([text, text]);
  });

  it('are never mistaken, however the history is trimmed, summarised and reordered', () => {
    const names = pairs.flat().flatMap((name) => [name, `Odile ${name}`, name.toUpperCase()]);
    const step = fc.record({
      named: fc.subarray(names, { minLength: 1, maxLength: 2 }),
      kept: fc.array(fc.nat(), { maxLength: 5 }),
      summarised: fc.boolean(),
      repeated: fc.nat(),
    });
    return fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 6 }), async (steps) => {
        const all = [];
        for (const { named, kept, summarised, repeated } of steps) {
          const history = all.length > 0 ? kept.map((index) => all[index % all.length]) : [];
          if (summarised)
            history.unshift(
              user(
                history
                  .splice(0, 2)
                  .map(({ shown }) => shown)
                  .join(' '),
              ),
            );
          const question = user(named.map((name) => `<${name}>`).join(' and '));
          history.splice(repeated % 2 ? 0 : history.length, 0, question);
          const { sent, reply, restorer } = await exchange(history, repeated % history.length);
          expect(sent.join()).not.toMatch(/zq|odile/i);
          expect(sent.map((text) => restorer.restore(text).text)).toEqual(history.map(({ shown }) => shown));
          all.push(question, reply);
        }
      }),
      RUNS,
    );
  });
});

describe('a value that a replayed turn holds', () => {
  const open = () => masker.conversation({ scope: 'tenant' });

  it('is masked before that turn too, once its label is trimmed away', async () => {
    const { fields, standIns } = await mask('DB_PASSWORD=Zq81-kd7x');
    const replayed = { text: `Try ${standIns[0]}`, verbatim: true, uses: fields };
    const sent = await open().mask([{ text: 'Why does Zq81-kd7x fail?' }, replayed]);
    expect(sent.map(({ text }) => text)).toEqual([`Why does ${standIns[0]} fail?`, replayed.text]);
  });

  it('in clear is masked there once it is found elsewhere', async () => {
    const replayed = { text: '{"try": "Zq81-kd7x"}', verbatim: true, uses: [] };
    const [turn, labelled] = await open().mask([replayed, { text: 'DB_PASSWORD=Zq81-kd7x' }]);
    expect(turn.text).toBe(`{"try": "${labelled.fields[0].standIn}"}`);
  });
});

describe('what the model makes of a name', () => {
  const FORMS = {
    omarchetti: (given, surname) => (given[0] + surname).toLowerCase(),
    OdileMarchetti: (given, surname) => given + surname,
    'o.marchetti@fernhill.example': (given, surname) => `${given[0]}.${surname}@fernhill.example`.toLowerCase(),
    odilem2: (given, surname) => `${given}${surname[0]}2`.toLowerCase(),
    'O. Marchetti': (given, surname) => `${given[0]}. ${surname}`,
    'Odile M.': (given, surname) => `${given} ${surname[0]}.`,
  };

  it.each(Object.keys(FORMS))('comes back as %s, and is replayed as the model wrote it', async (expected) => {
    const { standIns, restorer } = await mask('Make a login for Odile Marchetti');
    const written = `useradd ${FORMS[expected](...standIns[0].split(' '))} now`;
    const { text, fields } = restorer.restore(written);
    expect(text).toBe(`useradd ${expected} now`);
    expect(streamed(restorer, [...written])).toBe(text);
    const next = masker.conversation({ scope: 'tenant' });
    expect((await next.mask([{ text: written, verbatim: true, uses: fields }]))[0].text).toBe(written);
  });

  it('is masked in the same way when a tool prints it', async () => {
    const text = 'Make a login for Odile Marchetti\nuid=1001(omarchetti)';
    const masked = await mask(text);
    expect(masked.text).toContain(`(${FORMS.omarchetti(...masked.standIns[0].split(' '))})`);
    expect(masked.restore(masked.text)).toBe(text);
  });

  it('is left where it fits two people', () => {
    const known = [
      { type: 'PERSON', original: 'Odile Marchetti', standIn: 'Carlyn Kinnamon' },
      { type: 'PERSON', original: 'Bruno Marchetti', standIn: 'Cletus Kinnamon' },
    ];
    const restorer = masker.conversation({ scope: 'tenant', known }).restorer();
    expect(restorer.restore('ckinnamon, cletusk').text).toBe('ckinnamon, brunom');
  });
});

describe('what is remembered of earlier requests', () => {
  const lines = [
    ...['Why does Zq81-kd7x fail?', 'DB_PASSWORD=Zq81-kd7x', 'Dear Odile Marchetti, hello.', 'ODILE is uid omarchetti'],
    ...['image: rabbitmq:3', 'RABBITMQ_PASSWORD=rabbitmq', 'password: "rabbitmq"', 'See fernhill.example', 'Hello'],
    ...['Mail ann@fernhill.example', 'Ask Kim Shaw Wood.', 'Kim Shaw Wood 58 Pine Road, Austin'],
  ];
  const piece = fc.record({ text: fc.constantFrom(...lines), system: fc.boolean() });

  it('never changes how a conversation is masked', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(piece, { maxLength: 7 }),
        fc.array(fc.nat(7), { maxLength: 5 }),
        async (all, lengths) => {
          // A conversation that goes on from stored mappings remembers nothing.
          const known = [{ type: 'CUSTOM', original: 'Blue Heron', standIn: 'Vorak Tilun' }];
          for (const length of lengths) {
            const pieces = all.slice(0, length);
            const [quick, slow] = [[], known].map((known) => masker.conversation({ scope: 'tenant', known }));
            const [remembered, fresh] = [await quick.mask(pieces), await slow.mask(pieces)];
            expect(remembered.map(({ text }) => text)).toEqual(fresh.map(({ text }) => text));
            expect(quick.added()).toEqual(slow.added());
          }
        },
      ),
      RUNS,
    ));
});
