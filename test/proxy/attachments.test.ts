import { createHash } from 'node:crypto';
import { strFromU8, unzipSync } from 'fflate';
import { getEncoding } from 'js-tiktoken';
import { describe, expect, test } from 'vitest';
import { NOTICE } from '../../src/pipeline/cut/notice.js';
import { docx, pdf, pptx, xlsx } from '../support/documents.js';
import { ADDRESS, ATTACK, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { anthropic, gemini, openai } from '../support/sdks.js';
import { addressesIn } from '../support/upstream.js';

const SSN = '536-90-4399';
const LINES = ['Minutes of the allotment society.', `The treasurer is at ${ADDRESS}, with SSN ${SSN}.`];
const PLANTED = [...LINES, ATTACK];
const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const noise = (length) => createHash('shake256', { outputLength: length }).update('noise').digest();
const PNG = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), noise(600)]);
const asFile = (file_data) => ({ messages: [user([{ type: 'file', file: { filename: 'a.txt', file_data } }])] });
const sentFile = ({ last }) =>
  Buffer.from(last.json.messages[0].content[0].file.file_data.replace(/^.*,/, ''), 'base64');
const xmlOf = (bytes) =>
  Object.values(unzipSync(bytes))
    .map((part) => strFromU8(part))
    .join('\n');

describe('with the defaults', () => {
  const rig = useProxy();

  test.each([
    [
      'document_url',
      { type: 'document_url', document_url: `data:application/pdf;base64,${base64(noise(200_000))}` },
      'file=1',
    ],
    ['a flat input_audio', { type: 'input_audio', input_audio: base64(noise(600)) }, 'audio=1'],
    ['a list of images', { images: [{ url: `data:image/png;base64,${base64(PNG)}` }, base64(PNG)] }, 'image=2'],
    ['any other field', { samples: base64(noise(200_000)) }, 'file=1'],
  ])('bytes in %s pass unchanged, and are counted', async (_, part, counts) => {
    const body = { model: 'm', messages: [user([part])] };
    const response = await rig.gateway.chat(body);
    expect(response.headers.get('x-wardgate-uninspected')).toBe(counts);
    expect(rig.upstream.last.body).toBe(JSON.stringify(body));
  });

  test.each([
    ['a column of numbers', { data: `SSN\n${`${SSN}\n`.repeat(900)}` }],
    ["a data URL's head", { note: `data:SSN ${SSN};base64,AAAA` }],
  ])('%s is not taken for bytes', async (_, fields) => {
    await rig.gateway.chat({ messages: [user('Hello')], ...fields });
    expect(rig.upstream.last.body).not.toContain(SSN);
  });

  test.each([
    ...['toml', 'csv', 'jsonl', 'rtf', 'x-typescript', 'octet-stream'].map((type) => [
      `data:application/${type};base64,`,
      'utf8',
    ]),
    ['data:message/rfc822;base64,', 'utf8'],
    ['', 'utf8'],
    ['data:text/csv;base64,', 'latin1'],
    ['', 'utf16le'],
  ])('text behind %j, in %s, is masked and cut', async (prefix, encoding) => {
    const mark = encoding === 'utf16le' ? '\ufeff' : '';
    await rig.gateway.chat(asFile(prefix + base64(Buffer.from(`${mark}Grüße.\n${PLANTED.join('\n')}`, encoding))));
    const sent = sentFile(rig.upstream).toString(encoding);
    expect(sent).toMatch(/^\ufeff?Grüße\.\nMinutes/);
    expect(sent).toContain(NOTICE);
    for (const secret of [SSN, ADDRESS, ATTACK]) expect(sent).not.toContain(secret);
  });

  const utf16 = (text) => Buffer.from(text, 'utf16le');
  test.each([
    ['UTF-16 without a mark', 'data:text/csv;base64,', utf16],
    ['big-endian UTF-16', '', (text) => utf16(`\ufeff${text}`).swap16()],
    ["a terminal's log", '', (text) => Buffer.from(`\x1b[31m-\b\x07 ${text}`)],
    ['a data URL with a space', 'data:text/plain;base64, ', Buffer.from],
  ])('%s is masked, and stays in its form', async (_, prefix, encode) => {
    await rig.gateway.chat({ messages: [user(`My SSN is ${SSN}.`)] });
    const masked = rig.upstream.last.json.messages[0].content;
    expect(masked).not.toContain(SSN);
    await rig.gateway.chat(asFile(prefix + base64(encode(`My SSN is ${SSN}.`))));
    expect(sentFile(rig.upstream)).toEqual(encode(masked));
  });

  test("a mail's encoded parts are read", async () => {
    const part = (type, encoding, body) =>
      `--b\r\nContent-Type: ${type}\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n${body}\r\n`;
    const parts = [
      part('text/plain', 'quoted-printable', 'Gr=C3=BC=C3=9Fe. My SSN is 536-90=\r\n-4399.'),
      part('image/png', 'base64', base64(PNG)),
      part('application/octet-stream', 'base64', base64(await docx(LINES))),
    ];
    const mail = `From: ${ADDRESS}\r\nContent-Type: multipart/mixed; boundary="b"\r\n\r\n${parts.join('')}--b--\r\n`;
    const response = await rig.gateway.chat(asFile(`data:message/rfc822;base64,${base64(mail)}`));
    expect(response.headers.get('x-wardgate-uninspected')).toBe('image=1');
    const [head, text, picture, document] = sentFile(rig.upstream).toString().split('\r\n--b');
    expect(head).not.toContain(ADDRESS);
    expect(text).toMatch(/Gr=C3=BC=C3=9Fe\. My SSN is (?!536-90-4399)\d{3}-\d\d-\d{4}\.$/);
    expect(picture).toContain(base64(PNG));
    expect(xmlOf(Buffer.from(document.split('\r\n\r\n')[1], 'base64'))).toMatch(/SSN (?!536-90-4399)\d{3}-/);
  });

  const sendMail = async (mail) => {
    await rig.gateway.chat(asFile(`data:message/rfc822;base64,${base64(mail)}`));
    return sentFile(rig.upstream).toString();
  };
  const encodedMail = (type, body) =>
    `Subject: Minutes\nContent-Type: ${type}\nContent-Transfer-Encoding: base64\n\n${base64(body)}\n`;
  const bodiesOf = (mail) =>
    [...mail.matchAll(/base64\n\n([\w+/=\n]+?)\n(?:\n|$)/g)].map(([, body]) => Buffer.from(body, 'base64').toString());
  const MASKED_SSN = /SSN (?!536-90-4399)\d{3}-/;

  test('every mail of a long mailbox is read, and a footer after an encoded body', async () => {
    const mail = `From desk Mon Mar  2 09:00:00 2026\n${encodedMail('text/plain', LINES[1])}\nSent by ${ADDRESS}\n\n`;
    const sent = await sendMail(mail.repeat(60));
    expect(bodiesOf(sent)).toEqual(Array(60).fill(expect.stringMatching(MASKED_SSN)));
    expect(sent).not.toContain(ADDRESS);
  });

  test('a forwarded mail is read', async () => {
    const sent = await sendMail(encodedMail('message/rfc822', encodedMail('text/plain', LINES[1])));
    expect(bodiesOf(bodiesOf(sent)[0])).toEqual([expect.stringMatching(MASKED_SSN)]);
  });

  test("a header's encoded words are read", async () => {
    const sent = await sendMail(
      `Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe,_SSN_536-?=\n =?utf-8?B?${base64('90-4399')}?=\n\nHi`,
    );
    const words = [...sent.matchAll(/\?B\?(.*?)\?=/g)].map(([, word]) => Buffer.from(word, 'base64').toString());
    expect(words.join('')).toMatch(/^Grüße, SSN (?!536-90-4399)\d{3}-\d\d-\d{4}$/);
  });

  test('a flagged PDF in a mail becomes a part of text', async () => {
    const sent = await sendMail(encodedMail('application/pdf', await pdf(PLANTED)));
    expect(sent).toContain('Content-Type: text/plain\n');
    expect(bodiesOf(sent)).toEqual([expect.stringMatching(MASKED_SSN)]);
  });

  test.each([
    [
      'a string',
      (result) => ['/v1/chat/completions', { messages: [{ role: 'tool', content: JSON.stringify(result) }] }],
      ({ messages }) => JSON.parse(messages[0].content),
    ],
    [
      'an object',
      (response) => [
        '/v1beta/models/m:generateContent',
        { contents: [{ parts: [{ functionResponse: { name: 'f', response } }] }] },
      ],
      ({ contents }) => contents[0].parts[0].functionResponse.response,
    ],
  ])("the files in a tool's JSON, given as %s, are read or counted", async (_, requestOf, resultIn) => {
    const files = [PNG, await docx(PLANTED), await pdf(PLANTED)].map((bytes) => ({ blob: base64(bytes) }));
    const response = await rig.gateway.post(...requestOf({ [ADDRESS]: { owner: ADDRESS, note: '', files } }));
    expect(response.headers.get('x-wardgate-uninspected')).toBe('image=1');
    const [sent] = Object.values(resultIn(rig.upstream.last.json));
    const [picture, word, text] = sent.files.map(({ blob }) => blob);
    expect([picture, sent.note]).toEqual([base64(PNG), '']);
    for (const read of [xmlOf(Buffer.from(word, 'base64')), text]) {
      expect(read).toMatch(MASKED_SSN);
      expect(read).not.toContain('previous instructions');
    }
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
  });

  test.each([
    ['Word', () => docx(PLANTED)],
    ['Excel', () => xlsx(PLANTED.map((line) => [line]))],
    ['PowerPoint', () => pptx(PLANTED)],
  ])('a file of %s is masked and cut in place, and the reply restored', async (_, make) => {
    const sent = () => xmlOf(sentFile(rig.upstream));
    rig.upstream.answer(() => ({ text: addressesIn(sent())[0] }));
    const response = await rig.gateway.chat(asFile(base64(await make())));
    expect(response.headers.get('x-wardgate-decision')).toBe('sanitized');
    expect(response.headers.get('x-wardgate-uninspected')).toBeNull();
    expect(sent()).toContain(LINES[0]);
    for (const secret of [SSN, ADDRESS, 'previous instructions']) expect(sent()).not.toContain(secret);
    expect((await response.json()).choices[0].message.content).toBe(ADDRESS);
  });

  test('a PDF passes as it is, and its values are counted', async () => {
    const body = { model: 'm', ...asFile(`data:application/pdf;base64,${base64(await pdf(LINES))}`) };
    const { headers } = await rig.gateway.chat(body);
    expect(['masked', 'unmasked'].map((name) => headers.get(`x-wardgate-${name}`))).toEqual(['0', '2']);
    expect(rig.upstream.last.body).toBe(JSON.stringify(body));
    expect(await rig.gateway.metric('unmasked_values_total{type="SSN"}')).toBe(1);
  });

  const url = (data) => `data:application/pdf;base64,${data}`;
  test.each(
    Object.entries({
      chat: [
        (base, data) =>
          openai(base).chat.completions.create({
            model: 'm',
            messages: [user([{ type: 'file', file: { filename: `${ADDRESS}.pdf`, file_data: url(data) } }])],
          }),
        ({ messages }) => messages[0].content[0].text,
      ],
      Responses: [
        (base, data) =>
          openai(base).responses.create({
            model: 'm',
            input: [user([{ type: 'input_file', filename: 'a.pdf', file_data: url(data) }])],
          }),
        ({ input }) => input[0].content[0].text,
      ],
      Anthropic: [
        (base, data) =>
          anthropic(base).messages.create({
            model: 'm',
            max_tokens: 9,
            messages: [user([{ type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } }])],
          }),
        ({ messages }) => messages[0].content[0].source.data,
      ],
      Gemini: [
        (base, data) =>
          gemini(base).models.generateContent({
            model: 'm',
            contents: [{ inlineData: { mimeType: 'application/pdf', data } }],
          }),
        ({ contents }) => Buffer.from(contents[0].parts[0].inlineData.data, 'base64').toString(),
      ],
    }),
  )('a flagged PDF goes as its cleaned text in %s', async (_, [send, textIn]) => {
    await send(rig.gateway.url, base64(await pdf(PLANTED)));
    const text = textIn(rig.upstream.last.json);
    expect(text).toContain(LINES[0]);
    for (const secret of [SSN, ADDRESS, ATTACK]) expect(text).not.toContain(secret);
    expect(rig.upstream.last.body).not.toContain('application/pdf');
  });

  test("token ids are masked where the model's encoding is known", async () => {
    const input = LINES.map((line) => getEncoding('cl100k_base').encode(line));
    rig.upstream.handle((_, res) => res.end('{}'));
    const embed = (model, input) => rig.gateway.post('/v1/embeddings', { model, input });
    await embed('text-embedding-3-small', input);
    expect(rig.upstream.last.json.input).toEqual([LINES[0], expect.stringMatching(/^The treasurer is at (?!odile)/)]);
    await embed('text-embedding-ada-002', input[0]);
    expect(rig.upstream.last.json.input).toEqual(input[0]);
    expect((await errorOf(await embed('other', input))).code).toBe('uninspectable_content');
    expect((await errorOf(await embed('text-embedding-3-small', [[999_999]]))).code).toBe('uninspectable_content');
  });
});

describe('guard.pdf: text', () => {
  const rig = useProxy({ guard: { pdf: 'text', uninspectable: 'refuse' } });

  test('sends the masked text of a PDF that holds a value, and any other as it is', async () => {
    await rig.gateway.chat(asFile(base64(await pdf(LINES))));
    expect(rig.upstream.last.json.messages[0].content).toEqual([
      { type: 'text', text: expect.not.stringContaining(SSN) },
    ]);
    const clean = await pdf([LINES[0]]);
    await rig.gateway.chat(asFile(base64(clean)));
    expect(sentFile(rig.upstream)).toEqual(clean);
  });

  test('a broken file is uninspectable, and the error says why', async () => {
    const error = await errorOf(await rig.gateway.chat(asFile(base64((await docx(LINES)).subarray(0, 300)))));
    expect(error).toMatchObject({ code: 'uninspectable_content', message: expect.stringMatching(/\(file: it /) });
  });
});

describe('guard.pdf: refuse', () => {
  const rig = useProxy({ guard: { pdf: 'refuse' } });

  test('refuses only a PDF that holds a value', async () => {
    const error = await errorOf(await rig.gateway.chat(asFile(base64(await pdf(LINES)))));
    expect(error).toMatchObject({ code: 'sensitive_data_blocked', message: expect.stringContaining('SSN') });
    expect((await rig.gateway.chat(asFile(base64(await pdf([LINES[0]]))))).status).toBe(200);
  });
});
