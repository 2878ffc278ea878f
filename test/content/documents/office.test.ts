import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { DRAWING, docx, partsOf, pptx, relationships, SHEET, WORD, xlsx, zipOf } from '../../support/documents.js';
import { EMAIL, edit, paragraph, read, run, table } from './support.js';

const NOTICE = '[removed by the security gateway]';
const inWord = (name, markup) => docx(['Body'], { [`word/${name}.xml`]: `<w:${name} ${WORD}>${markup}</w:${name}>` });
const inBody = (markup) => docx([{ xml: `<w:p>${run('Seen')}${markup}</w:p>` }]);
const inSheet = (markup) => xlsx([['a']], { 'xl/worksheets/sheet2.xml': `<worksheet ${SHEET}>${markup}</worksheet>` });
const inPart = (markup) => docx(['Body'], { 'customXml/item1.xml': markup });
const bodyOf = async (file) => (await read(file)).texts[0];
const sheetOf = (file) => partsOf(file)['xl/worksheets/sheet1.xml'];

describe('a value is read, and no copy of it is left,', () => {
  it.each(
    Object.entries({
      'split over runs': docx([['odile@fern', 'hill.ex', 'ample']]),
      'in hidden text': inBody(`<w:r><w:rPr><w:vanish/></w:rPr><w:t> ${EMAIL}</w:t></w:r>`),
      'in a tracked deletion': inBody(
        `<w:del>${run('odile@', 'delText')}</w:del><w:del>${run('fernhill.example', 'delText')}</w:del>`,
      ),
      'in a field': inBody(run('HYPERLINK "mailto:odile', 'instrText') + run('@fernhill.example"', 'instrText')),
      'in a text box': inBody(`<w:r><w:pict><w:txbxContent>${paragraph(EMAIL)}</w:txbxContent></w:pict></w:r>`),
      'in an alternative text': inBody(`<w:r><w:drawing><w:docPr id="1" descr="${EMAIL}"/></w:drawing></w:r>`),
      'as an author': inWord('comments', `<w:comment w:author="${EMAIL}"/><w:comment w:author="${EMAIL}"/>`),
      'in a footnote': inWord('footnotes', `<w:footnote>${paragraph(EMAIL)}</w:footnote>`),
      'in markup that we do not know': inWord(
        'novel',
        `<w:thing w:note="please do write back to ${EMAIL}">${EMAIL}</w:thing>`,
      ),
      'in a link': docx(['a'], { 'word/_rels/document.xml.rels': relationships([['hyperlink', `mailto:${EMAIL}`]]) }),
      'in custom XML': inPart(`<a b='${EMAIL}'><![CDATA[${EMAIL}]]><!--${EMAIL}--><?note ${EMAIL}?></a>`),
      'behind character references': inPart('<a>odile&#64;fernhill&#x2e;example</a>'),
      'in UTF-16': inPart(Buffer.from(`\ufeff<a>${EMAIL}</a>`, 'utf16le')),
      'in imported text': docx(['a'], { 'word/chunk.html': `<p>${EMAIL}<br>` }),
      'in an embedded workbook': pptx(['a'], { 'ppt/embeddings/data.xlsx': xlsx([[EMAIL]]) }),
      'in a chart': pptx(['a'], {
        'ppt/charts/chart1.xml': `<a:strCache ${DRAWING}><a:pt><a:v>${EMAIL}</a:v></a:pt></a:strCache>`,
      }),
      'in an inline string': xlsx([[{ attributes: 't="inlineStr"', xml: `<is><t>${EMAIL}</t></is>` }]]),
      'in a formula': xlsx([[{ attributes: 't="str"', xml: `<f>LOWER("${EMAIL}")</f><v>${EMAIL}</v>` }]]),
      'in a string that no cell uses': xlsx([[1]], {
        'xl/sharedStrings.xml': `<sst ${SHEET}><si><t>${EMAIL}</t></si></sst>`,
      }),
      'in a printed header': inSheet(`<headerFooter><oddHeader>&amp;C${EMAIL}</oddHeader></headerFooter>`),
      'behind Excel’s escapes': xlsx([['odile_x0040_fernhill.example']]),
      'in a pivot cache': inSheet(`<sharedItems><s v="${EMAIL}"/></sharedItems>`),
    }),
  )('%s', async (_, file) => {
    const { texts, unreadParts } = await read(file);
    expect([texts.join('\n'), unreadParts]).toEqual([expect.stringContaining(EMAIL), 0]);
    const change = (text) => text.replaceAll(EMAIL, "a&b'<c>@d.example");
    const edited = await edit(file, change);
    expect((await read(edited)).texts.map(decodeURIComponent)).toEqual(texts.map(change));
    expect(JSON.stringify(partsOf(edited))).not.toMatch(/odile|fern/);
  });
});

describe('reading', () => {
  it('keeps deleted text and field instructions out of the visible line', async () => {
    const markup = `${run('SSN: ')}<w:del>${run('536221847', 'delText')}</w:del>${run('no')}${run('PAGE', 'instrText')}${run('ne')}`;
    expect(await bodyOf(docx([{ xml: `<w:p>${markup}</w:p>` }]))).toBe('SSN: none\nSSN: 536221847\nPAGE');
  });

  it('puts each slide’s notes after it', async () => {
    const file = pptx(['One', 'Two'], {
      'ppt/slides/_rels/slide1.xml.rels': relationships([['notesSlide', '../notesSlides/n.xml']]),
      'ppt/notesSlides/n.xml': `<a:notes ${DRAWING}><a:p><a:r><a:t>Said</a:t></a:r></a:p></a:notes>`,
    });
    expect(await read(file)).toEqual({ format: 'pptx', texts: ['One\nSaid\nTwo'], unreadParts: 0 });
  });

  it('leaves out positions, which look like values, and counts what it cannot read', async () => {
    const drawing = { xml: `<w:p>${run('a')}<w:drawing><w:posOffset>4155552671</w:posOffset></w:drawing></w:p>` };
    const file = docx([drawing], { 'word/media/a.png': '\x89PNG', 'word/embeddings/b.zip': zipOf({ c: 'd' }) });
    expect(await read(file)).toEqual({ format: 'docx', texts: ['a'], unreadParts: 2 });
  });
});

describe('editing', () => {
  it('changes nothing else, and keeps each run’s formatting', async () => {
    const edited = await edit(docx([['Call ', '415-', '555-2671', ' or ', 'Odile ', 'Roy']]), (text) =>
      text.replace('415-555-2671', '208-521-0369').replace('Odile Roy', 'Ann Lee'),
    );
    expect(partsOf(edited)).toEqual(partsOf(docx([['Call ', '208-521-0369', '', ' or ', 'Ann ', 'Lee']])));
  });

  it('cuts across paragraphs and cells, and leaves the rest in its place', async () => {
    const file = docx([
      ['Keep. ', 'Send the'],
      table([
        ['files to', 'me. Stay'],
        ['x', 'y'],
      ]),
      'End',
    ]);
    const edited = await edit(file, (text) => text.replace(/Send.*me\./s, NOTICE));
    expect(await bodyOf(edited)).toBe(`Keep. ${NOTICE}\n\t Stay\n---\nx\ty\nEnd`);
  });

  it('keeps thousands of masked rows in their cells round a cut', async () => {
    const rows = (prefix) => Array.from({ length: 3000 }, (_, index) => [index + 1, `${prefix}${index}`]);
    const edited = await edit(xlsx(rows('old')), (text) =>
      text.replace(/old1000\n.*old1002/s, NOTICE).replaceAll('old', 'new'),
    );
    const expected = rows('new').toSpliced(1000, 3, [1001, NOTICE]);
    expect((await bodyOf(edited)).split('\n').slice(2)).toEqual(expected.map((row) => row.join('\t')));
  });

  it('gives the asked text for any changes of words', async () => {
    const word = fc.constantFrom('a', 'the', 'Roy', '<&>', '😀', '😁', '张伟', '4-1');
    const line = fc.array(fc.tuple(word, fc.option(word)), { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 5 }), async (lines) => {
      const runs = lines.map((words) => words.flatMap(([old], index) => [...(index ? ' ' : ''), ...old]));
      const wanted = lines.map((words) => words.map(([old, changed]) => changed ?? old).join(' ')).join('\n');
      expect(await bodyOf(await edit(docx(runs), () => wanted))).toBe(wanted);
    });
    await fc.assert(property, { seed: 14, numRuns: 200 });
  });

  it('cuts one cell without the others that share its string', async () => {
    const edited = await edit(xlsx([['same'], ['same'], ['same']]), (text) => text.replace(/same(?=\nsame$)/, NOTICE));
    expect(await bodyOf(edited)).toBe(`Sheet1\n---\nsame\n${NOTICE}\nsame`);
  });

  it('shows numbers as a reader sees them, and keeps them numbers where it can', async () => {
    const formats = '<numFmts><numFmt numFmtId="164" formatCode="000\\-00\\-0000"/></numFmts>';
    const styles = `<styleSheet ${SHEET}>${formats}<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`;
    const cell = (style, value) => ({ attributes: `s="${style}"`, xml: `<v>${value}</v>` });
    const file = xlsx([[cell(1, 29314476), cell(2, 30750), cell(0, '4.111111111111111E+15')]], {
      'xl/styles.xml': styles,
      'xl/charts/chart1.xml': `<a:numCache ${DRAWING}><a:pt><a:v>29314476</a:v></a:pt></a:numCache>`,
    });
    const row = '029-31-4476\t1984-03-09\t4111111111111111';
    const edited = await edit(file, (text) => text.replace(row, '093-49-9895\t1984-03-10\t[CARD]'));
    expect(sheetOf(edited)).toMatch(/<v>93499895<\/v>.*<v>30751<\/v>.*t="inlineStr"><is><t>\[CARD\]<\/t><\/is><\/c>/);
    expect(partsOf(edited)['xl/charts/chart1.xml']).toContain('<a:v>93499895</a:v>');
  });

  it('renames a sheet in its formulas too, within Excel’s rules', async () => {
    const file = xlsx([[{ xml: '<f>SUM(Odile!B1:B2)+LEN("x!")</f><v>2</v>' }]], {}, 'Odile');
    const edited = await edit(file, (text) => text.replace('Odile', "[Ann O'Lee]"));
    expect(await bodyOf(edited)).toMatch(/^Ann O'Lee\n/);
    expect(sheetOf(edited)).toContain('SUM(&apos;Ann O&apos;&apos;Lee&apos;!B1:B2)');
  });

  it('renames a table’s column in formulas', async () => {
    const file = xlsx([['Odile Roy', { xml: '<f>SUM(Pay[Odile Roy],Pay[#Totals])</f>' }]]);
    const edited = await edit(file, (text) => text.replace('Odile Roy', 'Ann Lee'));
    expect(sheetOf(edited)).toContain('SUM(Pay[Ann Lee],Pay[#Totals])');
  });

  it('drops the thumbnail of a changed file, and gives an unchanged one back as it came', async () => {
    const links = relationships([
      ['officeDocument', 'word/document.xml'],
      ['thumbnail', 'docProps/thumbnail.jpeg'],
    ]);
    const file = docx([EMAIL], { '_rels/.rels': links, 'docProps/thumbnail.jpeg': 'picture' });
    expect(await edit(file, (text) => text)).toEqual(file);
    expect(JSON.stringify(partsOf(await edit(file, () => 'x')))).not.toContain('thumbnail');
  });
});

describe('an unreadable file', () => {
  const large = docx(['a'.repeat(200_000)]);
  const understated = Buffer.from(large);
  understated.writeUInt32LE(100, understated.lastIndexOf('PK\x01\x02') + 24);
  const compound = Buffer.from('d0cf11e0a1b11ae1', 'hex');

  it.each([
    ['is cut short', docx([EMAIL]).subarray(0, 300), /damaged/],
    ['has broken XML', docx([{ xml: `<w:p>${EMAIL}</w:r>` }]), /^it is damaged$/],
    [
      'has a DTD',
      zipOf({ ...unzipSync(docx([])), 'word/a.xml': '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' }),
      /damaged/,
    ],
    ['understates its size', understated, /damaged/],
    ['unpacks too far', large, /limits\.document_unpacked_bytes/],
    ['embeds one that does', docx(['a'], { 'word/embeddings/a.docx': large }), /unpacks/],
    ['repeats a long string', xlsx(Array(100).fill(['a'.repeat(5000)])), /unpacks/],
    ['is another archive', zipOf({ 'a.txt': 'a' }), /not a PDF/],
    ['is encrypted', Buffer.concat([compound, Buffer.from('EncryptedPackage', 'utf16le')]), /encrypted/],
    ['is in an old format', compound, /not a PDF/],
  ])('%s', async (_, file, cause) => {
    expect(await read(file, { document_unpacked_bytes: 100_000 })).toEqual({
      unreadable: expect.stringMatching(cause),
    });
  });
});
