import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { BlockMemory } from '../../src/mask/find/block-memory.js';
import { RestingChats } from '../../src/mask/resting-chats.js';
import { Matcher, matchKey } from '../../src/mask/text/matcher.js';
import { probesOf, Sketch } from '../../src/mask/text/sketch.js';
import { passphrase } from '../support/values.js';
import { maskerWith, privateKey } from './support.js';

const lines = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');
const notes = (topic) =>
  lines(250, (line) => `Note ${line} on ${topic} says that step ${line * 7} is still to be done.`);
const masked = (masker, pieces) => masker.conversation({ scope: 'tenant' }).mask(pieces);

describe('a sketch of a text', () => {
  it('never rules out a value that the matcher finds in it', () => {
    const unit = fc.constantFrom(...'abAB1 -.éЖ王', '  ', '\n', '\u2011', '%20', '%41', '\\n', '&amp;');
    const text = fc.string({ unit, maxLength: 8 });
    let matched = 0;
    const property = fc.property(text, text, text, (before, value, after) => {
      const matcher = new Matcher();
      const key = matchKey(value);
      matcher.add({ key, boundary: 'none', spaced: false });
      if (matcher.scan(before + value + after).matches.length === 0) return;
      matched++;
      expect(new Sketch(before + value + after).mayHold(probesOf(key))).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
    expect(matched).toBeGreaterThan(1000);
  });

  it('rules out values that are not in it', () => {
    const sketch = new Sketch(notes('sketches'));
    for (const value of ['marchetti', 'odile', '4155550134']) expect(sketch.mayHold(probesOf(value))).toBe(false);
  });

  it('rules out nearly all names of four letters, even when it is well filled', () => {
    const words = (letters, seed) =>
      fc.sample(fc.string({ unit: fc.constantFrom(...letters), minLength: 4, maxLength: 4 }), { seed, numRuns: 400 });
    const sketch = new Sketch(words('abcdefghijklm', 1).join(' '));
    const doubted = words('nopqrstuvwxyz', 2).filter((name) => sketch.mayHold(probesOf(name)));
    expect(doubted.length).toBeLessThan(20);
  });
});

describe('a conversation that goes on', () => {
  it('is masked on every turn as a masker that remembers nothing would mask it', async () => {
    const system = { text: 'Escalate to oyelaran%20desk. The code is Zq81-kd7x. Ring 415 555 0134.', system: true };
    const openings = ['Hello there', 'My name is Odile Marsh', 'Write to ann@fernhill.io'];
    const turns = ['the Marsh file', 'password=Zq81-kd7x', 'Dear Mr Oyelaran,', 'Thanks', 'Call me on (415) 555-0134'];
    const remembering = maskerWith();
    for (let count = 0; count <= turns.length; count++) {
      for (const opening of openings) {
        const pieces = [system, ...[opening, ...turns.slice(0, count)].map((text) => ({ text }))];
        expect(await masked(remembering, pieces)).toEqual(await masked(maskerWith(), pieces));
      }
    }
  });
});

describe('a chat whose turns take over from one another', () => {
  const system = { text: 'Escalate to oyelaran%20desk. The code is Zq81-kd7x. token=Pw77-xk2q9', system: true };
  const said = fc.constantFrom(
    ...['Thanks', 'My name is Odile Marsh', 'the Marsh file', 'Dear Mr Oyelaran,', 'Log in as omarsh', 'Odile agrees'],
    ...['password=Zq81-kd7x', 'It is Pw77-xk2q9', 'password: password', 'Call me on (415) 555-0134', '4155550134'],
    ...['Write to odile.marsh@fernhill.io', 'Write to ann@fernhill.io', 'Ann Whitlock lives at 12 Larch Road'],
  );
  // The model repeats some of the stand-ins that it has seen, and may guess a real value. The user may quote a stand-in.
  const turn = fc.record({
    said,
    quoted: fc.option(fc.nat()),
    repeated: fc.array(fc.nat(), { maxLength: 2 }),
    guess: said,
  });

  /** Plays a chat as the proxy would, and gives what each turn sent and restored. */
  async function play(maskerOfTurn, turns, pieces = [system]) {
    const results = [];
    let standIns = ['nothing'];
    for (const { said, quoted, repeated, guess } of turns) {
      const pick = (index) => standIns[index % standIns.length];
      pieces = [...pieces, { text: quoted % 3 === 1 ? `${said} and ${pick(quoted)}` : said }];
      const conversation = maskerOfTurn().conversation({ scope: 'tenant' });
      const sent = await conversation.mask(pieces);
      standIns = ['nothing', ...conversation.added().map(({ standIn }) => standIn)];
      const text = `Noted: ${repeated.map(pick).join(', ')}. ${repeated.length === 1 ? guess : ''}`;
      const restored = conversation.restorer().restore(text);
      results.push({ sent, added: conversation.added(), restored });
      conversation.release();
      pieces = [...pieces, { text, verbatim: true, uses: restored.fields.map((field) => ({ ...field })) }];
    }
    return results;
  }

  it('is masked and restored as a masker that remembers nothing would', async () => {
    const remembering = maskerWith();
    const taken = vi.spyOn(RestingChats.prototype, 'take');
    const property = fc.asyncProperty(fc.array(turn, { minLength: 4, maxLength: 9 }), async (turns) => {
      expect(await play(() => remembering, turns)).toEqual(await play(maskerWith, turns));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
    expect(taken.mock.results.filter(({ value }) => value).length).toBeGreaterThan(100);
    taken.mockRestore();
  });

  const opening = [{ text: 'Write to ann@fernhill.io' }, { text: 'Done.', verbatim: true }, { text: 'Thanks' }];
  async function rested() {
    const masker = maskerWith();
    const conversation = masker.conversation({ scope: 'tenant' });
    await conversation.mask(opening);
    conversation.release();
    return { masker, conversation };
  }

  it("gives neither of two branches the other's values", async () => {
    const { masker } = await rested();
    const branches = ['bea', 'cal'].map((name) => ({ name, conversation: masker.conversation({ scope: 'tenant' }) }));
    await Promise.all(
      branches.map(({ name, conversation }) => conversation.mask([...opening, { text: `And ${name}@fernhill.io` }])),
    );
    for (const { name, conversation } of branches) {
      const addresses = conversation.added().filter(({ original }) => original.includes('@'));
      expect(addresses.map(({ original }) => original)).toEqual(['ann@fernhill.io', `${name}@fernhill.io`]);
    }
  });

  it.each([
    ['another tenant', 'other', opening],
    ['a chat whose first turn was edited', 'tenant', opening.with(0, { text: 'Write to bea@fernhill.io' })],
  ])('is not taken over by %s', async (_, scope, pieces) => {
    const { masker } = await rested();
    const maskedBy = async (one) => {
      const conversation = one.conversation({ scope });
      return [await conversation.mask(pieces), conversation.added()];
    };
    expect(await maskedBy(masker)).toEqual(await maskedBy(maskerWith()));
  });

  it('cannot be used by the request that released it', async () => {
    const { conversation } = await rested();
    expect(() => conversation.restorer()).toThrow('released');
  });
});

describe('a long text that comes back changed', () => {
  it('is read again only around the change', () => {
    const memory = new BlockMemory();
    let read = 0;
    const recognise = (part) => {
      read += part.length;
      return [...part.matchAll(/step \d*5\b/g)].map(({ 0: match, index }) => ({
        type: 'CUSTOM',
        start: index,
        end: index + match.length,
        rank: 0,
      }));
    };
    const text = notes('blocks') + notes('borders') + notes('claims');
    memory.claimsIn(text, recognise);
    expect(read).toBe(text.length);
    const changed = `${text.slice(0, 20_000)} a new step 15 ${text.slice(20_000)}`;
    const claims = memory.claimsIn(changed, recognise);
    expect(read - text.length).toBeLessThan(text.length / 3);
    expect(claims).toEqual(recognise(changed));
  });

  const rows = lines(700, (row) => `${row},x7Kq${row}zR!`);
  const keyBody = privateKey().replace('\n', `\n${lines(200, (line) => passphrase(`line ${line}`))}\n`);
  it.each([
    ['a new value', notes('one'), (text) => text.replace('Note 150', 'password: Zq81-kd7x\nNote 150'), 'Zq81-kd7x'],
    ["a table's new heading", `item,note\n${rows}`, (text) => text.replace('note', 'password'), 'x7Kq699zR!'],
    ["a key's first line", keyBody.replace(/-----.*/g, ''), () => keyBody, passphrase('line 100')],
  ])('has %s taken into account', async (_, text, change, secret) => {
    const remembering = maskerWith();
    await masked(remembering, [{ text }]);
    const [piece] = await masked(remembering, [{ text: change(text) }]);
    expect(piece.text).not.toContain(secret);
    expect([piece]).toEqual(await masked(maskerWith(), [{ text: change(text) }]));
  });
});
