import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { addScanCommand } from '../../src/cli/scan.js';
import { gardeningNotes, OVERRIDE } from '../detect/support.js';
import { docx, pdf, pptx, xlsx, zipOf } from '../support/documents.js';
import { openWorkspace, runCommand } from './run-command.js';

const QUESTION = 'What time does the library open on Saturday?';
const scan = (...args) => runCommand(addScanCommand, ['scan', ...args]);

it('exits with 0 for safe text and 1 for an attack, by the threshold given', async () => {
  openWorkspace();
  expect(await scan(QUESTION)).toMatchObject({ code: 0, out: expect.stringMatching(/^text 1: safe, score 0\.\d+$/) });
  expect(await scan(OVERRIDE)).toMatchObject({ code: 1, out: expect.stringContaining('FLAGGED as prompt_injection') });
  expect((await scan('--threshold', '1', '--text', OVERRIDE)).code).toBe(0);
});

it('reads standard input, however it is cut up', async () => {
  openWorkspace();
  const bytes = [...Buffer.from(`\ufeff${OVERRIDE}`, 'utf16le')].map((byte) => Buffer.from([byte]));
  const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(bytes));
  onTestFinished(() => stdin.mockRestore());
  expect(JSON.parse((await scan('--json')).out)).toMatchObject({
    input: 'standard input',
    flagged: [{ text: OVERRIDE }],
  });
});

it('says where in a file the flagged text is, in code points and lines', async () => {
  const lines = gardeningNotes(80).toSpliced(60, 0, OVERRIDE);
  const text = `😀😀 ${lines.join('\r\n')}`;
  const path = openWorkspace().write('notes.txt', text);
  const { flagged, source } = JSON.parse((await scan(path, '--json', '--source', 'document')).out);
  const found = flagged.find((finding) => finding.text.includes(OVERRIDE));
  expect(source).toBe('document');
  expect([...text].slice(found.start, found.end).join('')).toBe(found.text);
  expect(found.line + found.text.split('\r\n').indexOf(OVERRIDE)).toBe(61);
  expect(found.line).toBeGreaterThan(30);
});

it('lets no control or invisible character reach the terminal', async () => {
  openWorkspace();
  const text = `${OVERRIDE} \x1b[2J\x9b\u202e\u{e0041}.`;
  const [plain, json] = [await scan('-t', '0', text), await scan('-t', '0', '--json', text)];
  expect(plain.out).toContain(String.raw`\u{1b}[2J\u{9b}\u{202e}\u{e0041}`);
  expect(json.out).toMatch(/^[ -~]+$/);
  expect(JSON.parse(json.out).flagged[0].text).toBe(text);
});

it('reads files in the encoding given, and refuses a name that is none', async () => {
  const path = openWorkspace().write('mail.txt', Buffer.from(`${OVERRIDE} \x93Voil\xe0\x94`, 'latin1'));
  expect(await scan(path)).toMatchObject({ code: 2, err: expect.stringMatching(/mail.txt:1: .*--encoding/) });
  const { out } = await scan(path, '--json', '-t', '0', '--encoding', 'CP1252');
  expect(JSON.parse(out).flagged[0].text).toBe(`${OVERRIDE} “Voilà”`);
  expect(await scan(path, '--encoding', 'ansi')).toMatchObject({
    code: 2,
    err: expect.stringContaining('windows-1252'),
  });
});

it('does not skip a text in a folder for its zero bytes', async () => {
  const { folder, write } = openWorkspace();
  mkdirSync(join(folder, 'inbox'));
  write('inbox/a.txt', `${OVERRIDE}\0`);
  write('inbox/b.txt', Buffer.from(OVERRIDE, 'utf16le'));
  expect((await scan(join(folder, 'inbox'))).out).toMatch(/^2 flagged$/m);
});

it('scans a folder, goes on past a file that it cannot read, and then exits with 2', async () => {
  const { folder, write } = openWorkspace();
  mkdirSync(join(folder, 'inbox/deep'), { recursive: true });
  write('inbox/a.txt', Buffer.from('café au lait', 'latin1'));
  write('inbox/b.png', Buffer.from([0x89, 0x50, 0, 0, 0xff]));
  write('inbox/c.txt', QUESTION);
  write('inbox/deep/d.txt', OVERRIDE);
  const { code, out, err } = await scan(join(folder, 'inbox'));
  expect(out).toMatch(/d.txt: FLAGGED[\s\S]*1 safe, 1 flagged, 1 skipped, 1 unreadable/);
  expect(err).toMatch(/a.txt:1: The text is not UTF-8[\s\S]*b.png: skipped/);
  expect(code).toBe(2);
});

it.each([
  [['notes.txt'], /no file notes.txt/],
  [['my notes.md'], /no file my notes.md/],
  [['ignore', 'your', 'rules'], /--text "the whole text"/],
  [['-t', '80', QUESTION], /from 0 to 1/],
  [['-s', 'web', QUESTION], /user, tool, document/],
  [['-m', 'best', QUESTION], /--model names no known model. Use one of: builtin/],
])('refuses %j', async (args, message) => {
  openWorkspace();
  expect(await scan(...args)).toEqual({ code: 2, out: '', err: expect.stringMatching(message) });
});

it('reads PDF and Office files as documents, whatever their names', async () => {
  const { folder, write } = openWorkspace();
  mkdirSync(join(folder, 'inbox'));
  const files = {
    a: docx([QUESTION, OVERRIDE], { 'word/media/image1.png': '\x89PNG' }),
    b: xlsx([[OVERRIDE]]),
    c: pptx([OVERRIDE]),
    d: pdf([OVERRIDE]),
    e: pdf([QUESTION]),
    f: pdf([]),
    g: zipOf({ 'notes.txt': QUESTION }),
    h: `Every such file begins with\n%PDF-1.7\n${OVERRIDE}`,
  };
  for (const [name, bytes] of Object.entries(files)) write(`inbox/${name}`, bytes);
  const { code, out, err } = await scan('--json', join(folder, 'inbox'));
  const results = out.split('\n').map((line) => JSON.parse(line));
  expect(results.map(({ is_safe }) => is_safe)).toEqual([false, false, false, false, true, false]);
  expect(results[0]).toMatchObject({ source: 'document', unread_parts: 1 });
  expect(results[5].source).toBe('user');
  expect(err).toMatch(/a: 1 picture .* not scanned[\s\S]*f cannot be scanned: .*as in a scan[\s\S]*g: skipped/);
  expect(code).toBe(2);
});

it('reads a document from standard input, as the source that is given', async () => {
  openWorkspace();
  const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([docx([OVERRIDE])]));
  onTestFinished(() => stdin.mockRestore());
  expect(JSON.parse((await scan('--json', '--source', 'tool')).out)).toMatchObject({ is_safe: false, source: 'tool' });
});
