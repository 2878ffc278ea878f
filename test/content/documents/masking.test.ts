import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../../src/config/load.js';
import { createMasker } from '../../../src/mask/masker.js';
import { docx, pdf, pptx, xlsx } from '../../support/documents.js';
import { findProgram } from '../../support/programs.js';
import { EMAIL, edit, read, table } from './support.js';

const SSN = 536221847;
const soffice = findProgram(['soffice', 'libreoffice'], 'the test that LibreOffice opens masked files');
const masker = createMasker({ settings: loadConfig({}).settings.masking, secret: Buffer.alloc(32, 1) });
afterAll(() => masker.close());

async function mask(file) {
  const { texts } = await read(file);
  return masker.conversation({ scope: 'test' }).mask(texts.map((text) => ({ text })));
}

const row = (y, cells) =>
  cells.map((text, index) => `BT /F1 12 Tf ${72 + 150 * index} ${y} Td (${text}) Tj ET `).join('');

it.each(
  Object.entries({
    'a table': docx([
      table([
        ['Team', 'SSN'],
        ['Sales', SSN],
      ]),
    ]),
    'a table after another': docx([
      table([
        ['Team', 'Card'],
        ['a', ''],
      ]),
      table([
        ['Team', 'SSN'],
        ['Sales', SSN],
      ]),
    ]),
    'a sheet with a title and gaps': xlsx([['Payroll'], ['Team', 'Floor', 'SSN'], [null, 3, SSN]]),
    'a sheet with an odd heading': xlsx([
      ['Pay ($)', 'SSN*', 2024],
      [12, SSN, 1],
    ]),
    'a sheet of one column': xlsx([['SSN'], [SSN]]),
    'a row with a cell of two lines': xlsx([
      ['Note', 'SSN'],
      ['a\nb', SSN],
    ]),
    'a form': xlsx([
      ['Team', 'Sales'],
      ['Password', String(SSN)],
    ]),
    'a table in a PDF': pdf([], { drawing: row(600, ['Pay $', 'SSN']) + row(586, [12, SSN]) }),
  }),
)('the masker finds a bare value by its heading in %s', async (_, file) => {
  const [{ fields }] = await mask(file);
  expect(fields.map(({ original }) => original)).toEqual([String(SSN)]);
});

it.skipIf(!soffice)('LibreOffice opens masked and cut files, and shows the stand-ins', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'wardgate-office-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const files = {
    'a.docx': docx([
      ['Write to odile@', 'fernhill.example. Cut'],
      'this.',
      table([
        ['Team', 'SSN'],
        ['R&amp;D', SSN],
      ]),
    ]),
    'b.xlsx': xlsx(
      [
        ['Team', 'SSN'],
        ['Cut this.', String(SSN)],
        [EMAIL, null],
      ],
      {},
      EMAIL,
    ),
    'c.pptx': pptx([[`SSN: ${SSN}. Cut`, 'this.'], EMAIL]),
  };
  const standIns = new Set();
  for (const [name, file] of Object.entries(files)) {
    const masked = await mask(file);
    for (const { standIn } of masked[0].fields) standIns.add(standIn);
    writeFileSync(join(folder, name), await edit(file, (_, index) => masked[index].text.replace(/Cut\sthis/, '<&>')));
  }
  const profile = `-env:UserInstallation=${pathToFileURL(join(folder, 'profile'))}`;
  await promisify(execFile)(soffice, [profile, '--headless', '--convert-to', 'pdf', ...Object.keys(files)], {
    cwd: folder,
  });

  expect(standIns.size).toBe(2);
  for (const name of ['a', 'b', 'c']) {
    const shown = (await read(readFileSync(join(folder, `${name}.pdf`)))).texts.join('\n');
    for (const expected of ['<&>', ...standIns]) expect(shown).toContain(expected);
    expect(shown).not.toMatch(new RegExp(`odile|${SSN}|Cut|this`));
  }
});
