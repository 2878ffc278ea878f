import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addMaskCommands } from '../../src/cli/mask.js';
import { docx, partsOf, pdf, WORD } from '../support/documents.js';
import { openWorkspace, runCommand } from './run-command.js';

const TEXT = 'name;email\r\nJosé Ñúñez;odile@fernhill.example\r\n\r\nGrüße';
const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));
const run = (...args) => runCommand(addMaskCommands, args);

function openFiles(contents) {
  const { folder, write } = openWorkspace();
  const [masked, restored, context] = ['masked', 'restored', 'context'].map((name) => join(folder, name));
  return { input: write('input.csv', contents), masked, restored, context };
}

describe('wardgate mask and unmask', () => {
  it.each([
    ['UTF-8', Buffer.from(TEXT), 'utf-8', []],
    ['UTF-8 with a byte order mark', Buffer.from(`\ufeff${TEXT}`), 'utf-8', []],
    ['UTF-16LE', Buffer.from(`\ufeff${TEXT}`, 'utf16le'), 'utf-16le', []],
    ['UTF-16BE without a mark', Buffer.from(TEXT, 'utf16le').swap16(), 'utf-16be', ['--encoding', 'utf-16be']],
    ['Latin-1', Buffer.from(TEXT, 'latin1'), 'latin1', ['--encoding', 'latin1']],
  ])('give back every byte of a file in %s', async (_, bytes, encoding, flags) => {
    const { input, masked, restored, context } = openFiles(bytes);
    const { err } = await run('mask', input, '-o', masked, '--context-file', context, ...flags);
    expect(err).toContain('1 PERSON, 1 EMAIL');
    const text = new TextDecoder(encoding).decode(readFileSync(masked));
    expect(text).toMatch(/^name;email\r\n\w+ \w+;(?!odile)\w+@\w+\.example\r\n\r\nGrüße$/);
    await run('unmask', masked, '-o', restored, '--context-file', context, ...flags);
    expect(readFileSync(restored)).toEqual(bytes);
  });

  it('keep a value’s stand-in within a context, and only there', async () => {
    const { input, masked, restored } = openFiles(TEXT);
    const id = (await run('mask', input, '-o', masked)).err.split(' ').at(-1);
    await run('mask', input, '-o', restored, '--context', id);
    expect(readFileSync(restored)).toEqual(readFileSync(masked));
    await run('mask', input, '-o', restored);
    expect(readFileSync(restored)).not.toEqual(readFileSync(masked));
  });

  it('work at the two ends of one pipe', async () => {
    const { context } = openFiles('');
    const [masking, unmasking] = ['mask', 'unmask'].map((command) =>
      spawn(process.execPath, ['--import', 'tsx', MAIN, command, '--context-file', context]),
    );
    let between = '';
    masking.stdout.on('data', (bytes) => (between += bytes)).pipe(unmasking.stdin);
    masking.stdin.end(TEXT);
    const [output, [code]] = await Promise.all([readAll(unmasking.stdout), once(unmasking, 'exit')]);
    expect([output, code]).toEqual([TEXT, 0]);
    expect(between).toMatch(/;(?!odile)\w+@/);
  });

  it.each([
    [Buffer.from(TEXT, 'latin1'), /input\.csv:2: .*--encoding windows-1252/],
    [Buffer.from('odile@fernhill.example', 'utf16le'), /input\.csv:1: .*--encoding utf-16le/],
    [Buffer.from('PK\x03\x04\x14\0\x06\0'), /not plain text, and it is damaged/],
    [pdf(['Hello']), /is a PDF, which cannot be edited/],
  ])('refuse a file that they cannot read, and say why (%#)', async (bytes, message) => {
    expect(await run('mask', openFiles(bytes).input)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
  });

  it('mask an Office file in place and restore it, with a value that only its footer labels', async () => {
    const footer = `<w:ftr ${WORD}><w:p><w:r><w:t>password: tulip-Garden77</w:t></w:r></w:p></w:ftr>`;
    const file = docx(['Write to odile@fernhill.example.', 'Try tulip-Garden77 first.'], {
      'word/footer1.xml': footer,
    });
    const { input, masked, restored, context } = openFiles(file);
    await run('mask', input, '-o', masked, '--context-file', context);
    const parts = partsOf(readFileSync(masked));
    expect(parts['word/document.xml']).toMatch(/Write to \w+@/);
    expect(JSON.stringify(parts)).not.toMatch(/odile|tulip-Garden77/);
    await run('unmask', masked, '-o', restored, '--context-file', context);
    expect(partsOf(readFileSync(restored))).toEqual(partsOf(file));
  });

  it('write no Office file to a terminal', async () => {
    const { isTTY } = process.stdout;
    process.stdout.isTTY = true;
    onTestFinished(() => void Object.assign(process.stdout, { isTTY }));
    expect(await run('mask', openFiles(docx([TEXT])).input)).toMatchObject({
      code: 2,
      err: expect.stringContaining('--output FILE.docx'),
    });
  });

  it('say what is wrong with a missing file or context', async () => {
    const { input, masked } = openFiles(TEXT);
    expect((await run('mask', masked)).err).toMatch(/no such file/);
    expect((await run('unmask', input)).err).toMatch(/--context/);
    expect((await run('unmask', input, '--context', 'unknown')).err).toMatch(/no such context/);
  });
});
