import { expect, it } from 'vitest';
import { pdf } from '../../support/documents.js';
import { EMAIL, read } from './support.js';

const drawn = (x, y, text, state = '') => `BT /F1 12 Tf ${state} ${x} ${y} Td (${text}) Tj ET `;

it('reads lines, paragraphs and the cells of a row', async () => {
  const file = pdf(['One (1)', 'Two'], { drawing: drawn(72, 600, 'Left') + drawn(300, 600, 'Right') });
  expect(await read(file)).toEqual({ format: 'pdf', texts: ['One (1)\nTwo\n\nLeft\tRight'], unreadParts: 0 });
});

const annotation = (entries) => ({ page: '/Annots [6 0 R]', objects: [`<< /Rect [0 0 9 9] ${entries} >>`] });

it.each(
  Object.entries({
    'invisible text': { drawing: drawn(72, 600, EMAIL, '3 Tr') },
    'text off the page': { drawing: drawn(-900, 5000, EMAIL) },
    'a hidden note': annotation(`/Subtype /Text /F 2 /Contents (${EMAIL})`),
    'a link': annotation(`/Subtype /Link /A << /S /URI /URI (mailto:${EMAIL}) >>`),
    'a form’s value': annotation(`/Subtype /Widget /FT /Tx /T (Contact) /V (${EMAIL})`),
    'a field on no page': {
      catalog: '/AcroForm << /Fields [6 0 R] >>',
      objects: [`<< /Subtype /Widget /FT /Tx /T (a) /V (${EMAIL}) >>`],
    },
    'the outline': { catalog: '/Outlines << /First 6 0 R >>', objects: [`<< /Title (${EMAIL}) >>`] },
    'a property': { trailer: '/Info 6 0 R', objects: [`<< /Owner (${EMAIL}) >>`] },
  }),
)('reads %s', async (_, options) => {
  expect((await read(pdf(['Seen'], options))).texts.join('\n')).toContain(EMAIL);
});

it('counts pictures, and finds a header after other bytes', async () => {
  const file = pdf(['Seen'], { objects: ['<< /Subtype /Image /Length 1 >>\nstream\na\nendstream'] });
  expect(await read(Buffer.concat([Buffer.from('\r\n'), file]))).toMatchObject({ texts: ['Seen'], unreadParts: 1 });
});

const key = `<${'ab'.repeat(32)}>`;
const encrypted = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;

it.each([
  ['has no text', pdf([]), /as in a scan/],
  ['needs a password', pdf(['a'], { trailer: encrypted }), /encrypted/],
  ['is broken', Buffer.from(`%PDF-1.4\n${EMAIL}`), /^it is damaged$/],
  ['unpacks too far', pdf(['a'], { drawing: ' '.repeat(4_000_000) }), /limits\.document_unpacked_bytes/],
])('cannot read a file that %s', async (_, file, cause) => {
  expect(await read(file, { document_unpacked_bytes: 1_000_000 })).toEqual({
    unreadable: expect.stringMatching(cause),
  });
});
