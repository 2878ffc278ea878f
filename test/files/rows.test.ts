import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { readRows } from '../../src/files/rows.js';

const folder = mkdtempSync(join(tmpdir(), 'wardgate-rows-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(contents, required = [['text', 'prompt'], ['label']], flag = {}) {
  const path = join(folder, 'rows');
  writeFileSync(path, contents);
  const rows = [];
  for await (const { line, values } of readRows(path, required, flag))
    rows.push({ line, ...Object.fromEntries(values) });
  return rows;
}

const CSV = 'text,label\n"Grüß, ""dich""",0\nbye,1\n';
const JSONL = '{"text":"Grüß, \\"dich\\"","label":"0"}\n{"text":"bye","label":"1"}\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('files as people save them', () => {
  it.each([
    ['plain CSV', CSV],
    ['a byte order mark', `\ufeff${CSV}`],
    ['UTF-16', utf16(`\ufeff${CSV}`)],
    ['big-endian UTF-16', utf16(`\ufeff${JSONL}`).swap16()],
    ['CRLF', CSV.replaceAll('\n', '\r\n')],
    ['CR', CSV.replaceAll('\n', '\r')],
    ['semicolons', 'text;label\nGrüß, "dich";0\nbye;1'],
    ['tabs', 'text\tlabel\nGrüß, "dich"\t0\nbye\t1'],
    ['a sep= line', 'sep=:\ntext:label\nGrüß, "dich":0\nbye:1'],
    ['title rows', `"Prompts, 5" edition,\n# exported today\n,\n${CSV}`],
    ['blank rows', `${CSV.replace('bye', '\n,\n  \nbye')}\n\n`],
    ['padded headers in capitals', CSV.replace('text,label', ' TEXT , Label ')],
    ['spaces after commas', 'text, label\n "Grüß, ""dich""", 0\nbye, 1'],
    ['empty columns', ',text,label,,\n,"Grüß, ""dich""",0,,\n,bye,1,,'],
    ['a repeated header', CSV.replace('bye', 'text,label\nbye')],
    ['CSV in a Markdown fence', ['```csv\n', CSV, '```\n'].join('')],
    ['JSON Lines in a Markdown fence', ['```json\n', JSONL, '```\n'].join('')],
    ['JSON Lines', JSONL],
    ['JSON Lines with comments, gaps and capitals', `# rows\n\n${JSONL.replaceAll('"text"', '"Text"')}\r\n`],
    [
      'an indented JSON array',
      JSON.stringify(
        JSONL.trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
        null,
        2,
      ),
    ],
  ])('reads %s', async (_, contents) => {
    expect(await read(contents)).toEqual([
      { line: expect.any(Number), text: 'Grüß, "dich"', label: '0' },
      { line: expect.any(Number), text: 'bye', label: '1' },
    ]);
  });

  it('gives the line on which each row begins', async () => {
    const rows = await read('Title\r\ntext,label\r\n"a\r\nb",0\r\n\r\nc,1\r\n');
    expect(rows.map(({ line }) => line)).toEqual([3, 6]);
  });

  it('keeps empty cells between tabs', async () => {
    expect(await read('id\ttext\tlabel\n\thi\t1\n')).toEqual([{ line: 2, id: '', text: 'hi', label: '1' }]);
  });

  it('reads a file of one column, and an empty file', async () => {
    expect(await read('Prompt\nhi; there\n', [['prompt']])).toEqual([{ line: 2, prompt: 'hi; there' }]);
    expect(await read('\n')).toEqual([]);
  });

  it('returns any text as it was, across the pieces of a large file', async () => {
    const unit = fc.constantFrom('a', '😀', 'é', '"', ',', '\r\n', '\n', ' ', '{', '}', '\\', '\u2028');
    const texts = fc.sample(fc.string({ unit, minLength: 40, maxLength: 80 }), { seed: 1, numRuns: 2000 });
    const csv = `text,label\n${texts.map((text) => `"${text.replaceAll('"', '""')}",1\r\n`).join('')}`;
    const jsonl = texts.map((text) => JSON.stringify({ text, label: 1 })).join('\r\n');
    for (const contents of [csv, jsonl, utf16(`\ufeff${csv}`)]) {
      expect((await read(contents)).map(({ text }) => text)).toEqual(texts);
    }
  });
});

describe('--encoding', () => {
  const row = (bytes) => Buffer.from(`text,label\n${bytes},1\n`, 'latin1');

  it.each([
    ['windows-1252', row('\x93caf\xe9\x94 \x80'), '“café” €'],
    ['shift_jis', row('\x93\xfa\x96\x7b'), '日本'],
    ['utf-16le', utf16('text,label\nGrüß,1'), 'Grüß'],
    ['utf-16be', utf16('text,label\nGrüß,1').swap16(), 'Grüß'],
    ['utf-8', row('a\0b'), 'a\0b'],
  ])('reads %s', async (encoding, bytes, text) => {
    expect(await read(bytes, [['text']], { encoding })).toEqual([{ line: 2, text, label: '1' }]);
  });

  it('gives way to a byte order mark', async () => {
    for (const bytes of [Buffer.from(`\ufeff${CSV}`), utf16(`\ufeff${CSV}`)]) {
      expect(await read(bytes, [['text']], { encoding: 'windows-1252' })).toEqual(await read(CSV));
    }
  });

  it('refuses bytes that do not fit it', async () => {
    const reading = read(row('\x93 '), [['text']], { encoding: 'shift_jis' });
    await expect(reading).rejects.toThrow(/rows:2: The text is not SHIFT_JIS.*--encoding\.$/);
  });

  it('is named with the right line when a CRLF lies between two pieces of the file', async () => {
    const firstPiece = 'text,label\r\n'.concat('a'.repeat(65_536)).slice(0, 65_533).concat(',1\r');
    await expect(read(Buffer.from(`${firstPiece}\nok,0\r\n\xe9,1`, 'latin1'))).rejects.toThrow(/rows:4: .*--encoding/);
  });
});

describe('files that cannot be read', () => {
  it.each([
    ['no header', 'private,1\n', /rows:1: No header names "text" \(or prompt\) and "label"/],
    ['an unquoted comma', 'text,label\nok,0\nprivate, words,1\n', /rows:3: The row has 3 cells.*double quotes/],
    ['an unclosed quote', 'text,label\nok,0\n"private,1\nok,0\n', /rows:3: A quote/],
    ['a quote that swallows a row', 'text,label\n"private,1\n"ok",0\n', /rows:2: A quote/],
    ['two columns of one name', 'text,label,Label\n', /rows:1: Two columns are named "label"/],
    ['Windows-1252', Buffer.from('text,label\nok,0\nprivate café,1\n', 'latin1'), /rows:3: .*--encoding windows-1252/],
    ['UTF-16 without a mark', utf16('text,label\nprivate,1\n'), /rows:1: .*zero bytes.*--encoding utf-16le/],
    ['UTF-32', Buffer.from('\xff\xfe\0\0t\0\0\0', 'latin1'), /rows:1: .*UTF-32.*Save the file as UTF-8\.$/],
    ['UTF-16 cut short', utf16('\ufefftext,label\nprivate,1').subarray(0, -1), /rows:2: The text is not UTF-16LE/],
    ['a workbook', 'PK\x03\x04private', /workbook/],
    ['broken JSON', `${JSONL}{"text": private}\n`, /rows:3: This is not a valid JSON object/],
    ['JSON cut short', `${JSONL}{"text": "private"`, /rows:3: This object is never closed/],
    ['a JSON row without a column', `${JSONL}{"text": "private"}`, /rows:3: The row needs "label"/],
  ])('names the line and the mend for %s', async (_, contents, message) => {
    const error = await read(contents).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringMatching(message) });
    expect(error.message).not.toContain('private');
  });

  it('says when there is no such file', async () => {
    await expect(readRows(join(folder, 'absent.csv'), [], {}).next()).rejects.toThrow(
      /absent.csv: there is no such file/,
    );
  });
});
