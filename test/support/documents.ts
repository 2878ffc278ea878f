import { deflateSync } from 'node:zlib';
import { escapeUTF8 as xml } from 'entities';
import { strFromU8, unzipSync, zipSync } from 'fflate';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPES = 'application/vnd.openxmlformats-officedocument';
export const WORD = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:r="${RELATIONS}"`;
export const SHEET = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`;
export const DRAWING = `xmlns:a="${SCHEMAS}/drawingml/2006/main"`;
const SLIDE = `xmlns:p="${SCHEMAS}/presentationml/2006/main" ${DRAWING} xmlns:r="${RELATIONS}"`;

/** A zip archive of `{ name: text or bytes }`. */
export function zipOf(files) {
  const entries = Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: new Date(2020, 0, 1) }));
}

/** The parts of an Office file, as `{ name: text }`. */
export function partsOf(file) {
  return Object.fromEntries(Object.entries(unzipSync(file)).map(([name, bytes]) => [name, strFromU8(bytes)]));
}

/** A `.rels` part for `[type, target]` pairs, whose ids are rId1, rId2 and so on. */
export function relationships(links) {
  const items = links.map(([type, target], index) => {
    const mode = /^\w+:/.test(target) ? ' TargetMode="External"' : '';
    return `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${type}" Target="${xml(target)}"${mode}/>`;
  });
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`;
}

/** `typed` is `{ name: [content type, text] }`, with the main part first. `extra` adds parts or replaces them. */
function officeFile(typed, extra) {
  const parts = Object.entries(typed);
  const overrides = parts.map(([name, [type]]) => `<Override PartName="/${name}" ContentType="${TYPES}.${type}+xml"/>`);
  const defaults =
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    '<Default Extension="xml" ContentType="application/xml"/>';
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types">${defaults}${overrides.join('')}</Types>`,
    '_rels/.rels': relationships([['officeDocument', parts[0][0]]]),
    ...Object.fromEntries(parts.map(([name, [, text]]) => [name, `<?xml version="1.0" encoding="UTF-8"?>${text}`])),
    ...extra,
  });
}

/** A paragraph is a text, a list of runs (every second one bold), or `{ xml }` for markup as it stands. */
export function docx(paragraphs, extra = {}) {
  const run = (text, index) =>
    `<w:r>${index % 2 ? '<w:rPr><w:b/></w:rPr>' : ''}<w:t xml:space="preserve">${xml(text)}</w:t></w:r>`;
  const body = paragraphs.map((paragraph) => paragraph.xml ?? `<w:p>${[paragraph].flat().map(run).join('')}</w:p>`);
  const document = `<w:document ${WORD}><w:body>${body.join('')}</w:body></w:document>`;
  return officeFile({ 'word/document.xml': ['wordprocessingml.document.main', document] }, extra);
}

/** One sheet. A cell is a text, a number, null, or `{ attributes, xml }` for markup as it stands. */
export function xlsx(rows, extra = {}, sheetName = 'Sheet1') {
  const strings = [...new Set(rows.flat().filter((value) => typeof value === 'string'))];
  const indexes = new Map(strings.map((text, index) => [text, index]));
  const cell = (value, place) => {
    if (value === null) return '';
    if (typeof value === 'string') return `<c r="${place}" t="s"><v>${indexes.get(value)}</v></c>`;
    return `<c r="${place}" ${value.attributes ?? ''}>${value.xml ?? `<v>${value}</v>`}</c>`;
  };
  const data = rows.map((cells, row) => {
    const written = cells.map((value, column) => cell(value, String.fromCharCode(65 + column) + (row + 1)));
    return `<row r="${row + 1}">${written.join('')}</row>`;
  });
  const sheets = `<sheets><sheet name="${xml(sheetName)}" sheetId="1" r:id="rId1"/></sheets>`;
  const items = strings.map((text) => `<si><t xml:space="preserve">${xml(text)}</t></si>`);
  const sheet = `<worksheet ${SHEET}><sheetData>${data.join('')}</sheetData></worksheet>`;
  const links = [
    ['worksheet', 'worksheets/sheet1.xml'],
    ['sharedStrings', 'sharedStrings.xml'],
  ];
  return officeFile(
    {
      'xl/workbook.xml': ['spreadsheetml.sheet.main', `<workbook ${SHEET}>${sheets}</workbook>`],
      'xl/worksheets/sheet1.xml': ['spreadsheetml.worksheet', sheet],
      'xl/sharedStrings.xml': ['spreadsheetml.sharedStrings', `<sst ${SHEET}>${items.join('')}</sst>`],
    },
    { 'xl/_rels/workbook.xml.rels': relationships(links), ...extra },
  );
}

/** A slide is a text or a list of paragraphs. */
export function pptx(slides, extra = {}) {
  const names = slides.map((_, index) => `slides/slide${index + 1}.xml`);
  const ids = slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="rId${index + 1}"/>`);
  const main = `<p:presentation ${SLIDE}><p:sldIdLst>${ids.join('')}</p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/></p:presentation>`;
  const slide = (paragraphs) =>
    `<p:sld ${SLIDE}><p:cSld><p:spTree><p:sp><p:nvSpPr><p:cNvPr id="2" name="Text 1"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>` +
    '<p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="9000000" cy="6000000"/></a:xfrm></p:spPr><p:txBody><a:bodyPr/>' +
    paragraphs.map((text) => `<a:p><a:r><a:t>${xml(text)}</a:t></a:r></a:p>`).join('') +
    '</p:txBody></p:sp></p:spTree></p:cSld></p:sld>';
  const parts = names.map((name, index) => [`ppt/${name}`, ['presentationml.slide', slide([slides[index]].flat())]]);
  return officeFile(
    { 'ppt/presentation.xml': ['presentationml.presentation.main', main], ...Object.fromEntries(parts) },
    { 'ppt/_rels/presentation.xml.rels': relationships(names.map((name) => ['slide', name])), ...extra },
  );
}

/**
 * One page with these lines of Latin-1 text, as large as they need. Without lines it has no text, like a scan. The
 * options add PDF source to the page's drawing and to three dictionaries, and `objects` are numbered from 6.
 */
export function pdf(lines, { drawing = '', page = '', catalog = '', trailer = '', objects = [] } = {}) {
  const width = Math.max(612, ...lines.map((line) => 144 + 12 * line.length));
  const height = Math.max(792, 144 + 14 * lines.length);
  const shown = lines.map((line) => `(${line.replace(/[\\()]/g, '\\$&')}) Tj T*`).join('\n');
  const packed = deflateSync(Buffer.from(`BT /F1 12 Tf 14 TL 72 ${height - 72} Td ${shown} ET ${drawing}`, 'latin1'));
  const all = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${width} ${height}] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> ${page} >>`,
    `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed.toString('latin1')}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
    ...objects,
  ];
  let file = '%PDF-1.4\n%\xe2\xe3\xcf\xd3\n';
  let table = `xref\n0 ${all.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of all.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${all.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, 'latin1');
}
