import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { ALNUM, HEX, mask, noise, privateKey } from './support.js';

const base64 = (bytes, seed = '') => createHash('shake256', { outputLength: bytes }).update(seed).digest('base64');
const wrapped = (text, lineBreak = '\n', width = 76) => text.match(new RegExp(`.{1,${width}}`, 'g')).join(lineBreak);
const column = (line) => Array.from({ length: 30 }, (_, index) => line(String(index)));
const PICTURE = base64(300_001);

describe('a file in base64', () => {
  it.each([
    ['a whole message', PICTURE],
    ['a data URL', `![chart](data:image/png;base64,${PICTURE})`],
    ['a JSON result', JSON.stringify({ type: 'image', data: PICTURE })],
    ['JSON with escaped signs', `{"data":"${PICTURE.replaceAll('/', '\\/').replaceAll('+', '\\u002B')}"}`],
    ['a mail', wrapped(PICTURE, '\r\n')],
    ['indented lines', `logo: |\n  ${wrapped(PICTURE, '\n  ', 64)}`],
    ['escaped lines', JSON.stringify({ screenshot: wrapped(PICTURE) })],
    ['the alphabet for URLs', Buffer.from(PICTURE, 'base64').toString('base64url')],
  ])('arrives whole as %s, while the words around it are masked', async (_, file) => {
    expect((await mask(file)).found).toEqual([]);
    const { text, found } = await mask(`Ask Karen Whitlock about this:\n${file}\nOr write to odile@fernhill.io`);
    expect(found.map(([, value]) => value)).toEqual(['Karen Whitlock', 'odile@fernhill.io']);
    expect(text.includes(file)).toBe(true);
  });

  it('keeps a value of the conversation that it happens to spell', async () => {
    const file = `${base64(600)}+Whitlock/hunter22+${base64(600, 'more')}`;
    const { text, found } = await mask(`Ask Karen Whitlock.\nDB_PASSWORD=hunter22\n${file}\nIs hunter22 safe?`);
    expect(found.map(([, value]) => value)).toEqual(['Karen Whitlock', 'hunter22', 'hunter22']);
    expect(text).toContain(file);
  });

  it('does not take in a name on the line after its last full one', async () => {
    const { found } = await mask(`${wrapped(base64(57 * 20))}\nKaren Whitlock sent this.`);
    expect(found).toEqual([['PERSON', 'Karen Whitlock']]);
  });
});

describe('base64 that is a secret', () => {
  const secret = base64(2400);
  const [begin, , , , , end] = privateKey().split('\n');
  const body = wrapped(secret, '\n', 64);

  it.each([
    ['a private key', `${begin}\n${body}\n${end}`],
    ['an escaped private key', JSON.stringify({ file: `${begin}\n${body}\n${end}` })],
    ["a key's tail", `${body}\n${end}`],
    ['a kubeconfig', `users:\n- user:\n    client-key-data: ${secret}\n`],
    ['a Kubernetes Secret', `apiVersion: v1\nkind: Secret\ndata:\n  store.jks: ${secret}\n`],
    ['a header', `Authorization: Bearer ${secret}`],
    ['a setting, and again in a path', `API_KEY=${secret}\nGET /v1/files/${secret}/raw`],
  ])('is masked in %s, beside a picture', async (_, document) => {
    const picture = base64(3000, 'picture');
    const { text } = await mask(`${document}\n\n![](data:image/png;base64,${picture})`);
    expect(body.split('\n').filter((line) => text.includes(line))).toEqual([]);
    expect(text).toContain(picture);
  });

  it.each([
    ['prefixed keys', column((seed) => `gsk_${noise(60, ALNUM, seed)}`)],
    ['keys of letters and digits', column((seed) => `AKCp${noise(69, ALNUM, seed)}`)],
    ['numbers', column((seed) => `536-90-${4300 + Number(seed)}`)],
  ])('is masked in a column of %s', async (_, lines) => {
    const { text } = await mask(lines.join('\n'));
    expect(lines.filter((line) => text.includes(line))).toEqual([]);
  });

  it.each([HEX, ALNUM])('is masked in a column once it is known from elsewhere', async (alphabet) => {
    const lines = column((seed) => noise(64, alphabet, seed));
    const { text } = await mask(`API_KEY=${lines[15]}\n\n${lines.join('\n')}`);
    expect(text).not.toContain(lines[15]);
  });
});
