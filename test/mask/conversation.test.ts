import { afterAll, describe, expect, it } from 'vitest';
import { mask, masker, maskerWith, noise } from './support.js';

const TOKEN = `ghp_${noise(36)}`;
const ADDRESS = 'odile.marsh@fernhill.example';
const open = (known = undefined) => masker.conversation({ scope: 'tenant', known });
const texts = (pieces) => pieces.map(({ text }) => text);

afterAll(() => masker.close());

describe('a conversation', () => {
  it('masks a value in the pieces before the one that gives it away, though it has masked them before', async () => {
    const first = { text: 'Why does Zq81-kd7x fail? Mail ann@elm.example' };
    const [alone] = await open().mask([first]);
    const [followed, labelled] = await open().mask([first, { text: 'DB_PASSWORD=Zq81-kd7x' }]);
    expect(alone.text).toContain('Zq81-kd7x');
    expect(followed.text).toBe(alone.text.replace('Zq81-kd7x', labelled.fields[0].standIn));
  });

  it('masks its restored reply to what the model wrote', async () => {
    const prompt = { text: `Invite Odile Marsh (${ADDRESS}, +44 7911 123456) to 14 Alder Road, Leeds.` };
    const conversation = open();
    const [name, email, phone, street] = (await conversation.mask([prompt]))[0].fields.map(({ standIn }) => standIn);
    const reply = `${name.split(' ')[0]} is invited to ${street}. I wrote to ${email.toUpperCase()} and rang ${phone.replaceAll(' ', '')}.`;
    const restored = conversation.restorer().restore(reply).text;
    expect(restored).toMatch(/^Odile is invited to 14 Alder Road/);
    expect((await open().mask([prompt, { text: restored }]))[1].text).toBe(reply);
  });

  it('masks a repeated beginning as it did the first time, and shares nothing that came after it', async () => {
    const start = [{ text: `Use ${TOKEN}`, system: true }, { text: `Ask Odile Marsh (${ADDRESS})` }];
    const [one, other] = [open(), open()];
    const first = await one.mask([...start, { text: `ann@elm.example has ${TOKEN}` }]);
    const second = await other.mask([...start, { text: 'Thank Odile' }]);
    const fresh = maskerWith().conversation({ scope: 'tenant' });
    expect(second).toEqual(await fresh.mask([...start, { text: 'Thank Odile' }]));
    expect(other.added()).toEqual(fresh.added());
    expect(other.restorer().restore(first[2].text).text).toBe(first[2].text);
    expect(one.restorer().restore(first[0].text).text).toBe(`Use ${TOKEN}`);
  });

  it('goes on from the mappings that it added', async () => {
    const earlier = open();
    const [{ fields }] = await earlier.mask([{ text: 'password=Zq81-kd7x' }]);
    const later = open(JSON.parse(JSON.stringify(earlier.added())));
    expect(texts(await later.mask([{ text: 'Try Zq81-kd7x' }]))).toEqual([`Try ${fields[0].standIn}`]);
    expect(later.added()).toEqual([]);
    expect(later.restorer().restore(fields[0].standIn).text).toBe('Zq81-kd7x');
  });

  it('restores no stand-in of another conversation', async () => {
    const { text } = await mask(ADDRESS);
    expect((await mask('ann@elm.example')).restore(text)).toBe(text);
    expect((await mask('Hello')).restorer.empty).toBe(true);
  });

  it('gives a credential from the system prompt to tools, and to the reader only once a user has sent it', async () => {
    const conversation = open();
    const [{ text }] = await conversation.mask([{ text: TOKEN, system: true }]);
    expect(conversation.restorer().restore(text).text).toBe(text);
    expect(conversation.restorer().restore(text, { toolArguments: true }).text).toBe(TOKEN);
    const next = open(conversation.added());
    await next.mask([{ text: TOKEN }]);
    expect(
      open([...conversation.added(), ...next.added()])
        .restorer()
        .restore(text).text,
    ).toBe(TOKEN);
  });

  it('leaves verbatim text as it is, and takes over the mappings that it used', async () => {
    const { text, fields } = await mask(ADDRESS);
    const conversation = open();
    expect(texts(await conversation.mask([{ text, verbatim: true, uses: fields }]))).toEqual([text]);
    expect(conversation.restorer().restore(text).text).toBe(ADDRESS);
  });

  it('masks a large text in a worker as it would a small one, and lets other work run meanwhile', async () => {
    const line = `Please ask Odile Marsh at ${ADDRESS} about it.\n`;
    const large = open().mask([{ text: line.repeat(2000) }]);
    const small = open().mask([{ text: line }]);
    expect(await Promise.race([large.then(() => 'large'), small.then(() => 'small')])).toBe('small');
    expect(texts(await large)).toEqual([(await small)[0].text.repeat(2000)]);
  });

  it('stops when its caller leaves', async () => {
    const controller = new AbortController();
    const masking = open().mask([{ text: 'Some words. '.repeat(50_000) }], controller.signal);
    controller.abort(new Error('left'));
    await expect(masking).rejects.toThrow('left');
  });
});
