import { attributeLines, isProse } from './attributes.js';
import type { Formulas } from './formulas.js';
import { type Line, labelled, textOf } from './layout.js';
import { isNumber, type Numbers } from './numbers.js';
import { attributePiece, characterPiece, printLines, runPiece } from './pieces.js';
import { type TableRow, tableLines } from './tables.js';
import { type Characters, childOf, type Element, type XmlPart } from './xml.js';

/** What the parts of one file share. */
export interface Shared {
  formulas: Formulas;
  numbers: Numbers;
  /** The lines that stand outside the flow of the text, such as links and authors. */
  asides: Line[];
}

const OFFICE_NAMESPACE =
  /^(https?:\/\/(schemas\.(openxmlformats\.org|microsoft\.com)|purl\.oclc\.org|www\.w3\.org)|urn:schemas-microsoft-com)/;
const names = (list: string): Set<string> => new Set(list.split(/\s+/));
/** Elements whose runs make up one line. */
const PARAGRAPHS = names('p si is text');
const RUN_TEXTS = names('t delText instrText delInstrText');
const BREAKS = new Map(Object.entries({ tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }));
/** What stands apart from its paragraph's visible text, and would garble it. */
const APART = names('del moveFrom instrText delInstrText rt rPh');
const FORMULAS = names(
  'f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula FmlaRange FmlaLink',
);
/** Elements that hold positions, counts, times and ids, which a stand-in would break. They are read only if they hold prose. */
const SETTINGS = names(
  `posOffset align pctWidth pctHeight pctPosHOffset pctPosVOffset col colOff row rowOff Anchor Row Column AutoFill
   tableStyleId formatCode attrName sqref created modified lastPrinted revision TotalTime Pages Words Characters
   CharactersWithSpaces Lines Paragraphs Slides Notes HiddenSlides MMClips DocSecurity ScaleCrop LinksUpToDate SharedDoc
   HyperlinksChanged TextHAlign TextVAlign Application AppVersion PresentationFormat bool filetime`,
);
const NUMBER_LISTS = names('numCache numLit');
const NUMBER_TYPES = /^(u?i[1248]|u?int|r[48]|decimal)$/;
/** Names that say nothing of their value. */
const UNTELLING = /^(t|v|lpw?str|text)$/;

/** Where the text of a paragraph goes as it is read. */
interface Flow {
  line: Line;
  /** Deleted text, field instructions and text boxes, which follow the paragraph. */
  after: Line[];
  /** The last of those, until visible text comes between. */
  apart?: { name: string; line: Line };
}

/** Lays out any XML part as lines. It goes by the shape of the markup and not by the part's name, and skips no text. */
export class PartReader {
  readonly #part: XmlPart;
  readonly #shared: Shared;
  readonly #isForeign: boolean;
  /** Elements whose attributes and text have been read in another way. */
  readonly handled = new Set<Element>();

  constructor(part: XmlPart, shared: Shared) {
    this.#part = part;
    this.#shared = shared;
    const { prefix, attributes } = part.root;
    const namespace = attributes.find(({ name }) => name === (prefix ? `xmlns:${prefix.slice(0, -1)}` : 'xmlns'));
    const isDrawing = part.name.endsWith('.vml');
    this.#isForeign = !isDrawing && !OFFICE_NAMESPACE.test(namespace ? part.valueOf(namespace) : '');
  }

  lines(element = this.#part.top, lines: Line[] = [], outer: readonly Element[] = []): Line[] {
    if (this.handled.has(element)) return lines;
    this.#readAttributes(element);
    if (!this.#isForeign && PARAGRAPHS.has(element.name)) this.#paragraph(element, lines);
    else if (!this.#isForeign && element.name === 'tbl') this.#table(element, lines);
    else {
      const within = [element, ...outer.slice(0, 2)];
      for (const child of element.children) {
        if (child.kind === 'element') this.lines(child, lines, within);
        else for (const line of this.#loose(child, within)) lines.push(line);
      }
    }
    return lines;
  }

  /** Text outside any paragraph. `within` begins with the element that holds it. */
  #loose(node: Characters, within: readonly Element[]): Line[] {
    const [element, parent, grandparent] = within as [Element, ...(Element | undefined)[]];
    const piece = characterPiece(this.#part, node);
    const { name } = element;
    if (piece.text.trim() === '') return [];
    if (node.kind === 'remark') return [[piece]];
    if (!this.#isForeign) {
      if (FORMULAS.has(name)) return this.#shared.formulas.literals(piece);
      if (SETTINGS.has(name) && !isProse(piece.text)) return [];
      if (/^(odd|even|first)(Header|Footer)$/.test(name)) return printLines(this.#part, node);
      if (NUMBER_TYPES.test(name) && parent?.name === 'variant') return [];
    }
    const holdsNumber = (NUMBER_LISTS.has(grandparent?.name ?? '') || NUMBER_TYPES.test(name)) && isNumber(piece.text);
    const key = this.#part.attribute(element, 'name') ?? this.#part.attribute(parent, 'name');
    const label = /^(creator|lastModifiedBy)$/.test(name) ? 'author' : (key ?? (UNTELLING.test(name) ? '' : name));
    return [labelled(label, [holdsNumber ? this.#shared.numbers.cached(piece) : piece])];
  }

  #paragraph(element: Element, lines: Line[]): void {
    const flow: Flow = { line: [], after: [] };
    this.#runs(element, flow, flow.line, true);
    for (const line of [flow.line, ...flow.after]) if (line.length > 0) lines.push(line);
  }

  #runs(element: Element, flow: Flow, line: Line, holdsText: boolean): void {
    for (const child of element.children) {
      if (child.kind !== 'element') {
        const isRun = holdsText && child.kind !== 'remark';
        if (!isRun) for (const loose of this.#loose(child, [element])) flow.after.push(loose);
        else if (RUN_TEXTS.has(element.name)) line.push(runPiece(this.#part, element, child));
        else if (this.#part.valueOf(child).trim() !== '') line.push(characterPiece(this.#part, child));
        if (isRun && line === flow.line && RUN_TEXTS.has(element.name)) flow.apart = undefined;
      } else if (PARAGRAPHS.has(child.name) || child.name === 'tbl') this.lines(child, flow.after);
      else {
        this.#readAttributes(child);
        const mark = element.name === 'tabs' || element.name === 'tabLst' ? undefined : BREAKS.get(child.name);
        if (mark) line.push({ text: mark, write: () => this.#part.replace(child, '') });
        const isApart = APART.has(child.name) && line === flow.line && child.children.length > 0;
        this.#runs(child, flow, isApart ? lineApart(flow, child.name) : line, RUN_TEXTS.has(child.name));
      }
    }
  }

  #table(table: Element, lines: Line[]): void {
    const rows = this.#partsOf(table, 'tr').map((element) => {
      const row: TableRow = new Map();
      let column = Number(this.#part.attribute(childOf(childOf(element, 'trPr'), 'gridBefore'), 'val')) || 0;
      for (const cell of this.#partsOf(element, 'tc')) {
        const content = this.lines(cell);
        if (content.length > 0) row.set(column, content);
        column += Math.max(1, Number(this.#part.attribute(childOf(childOf(cell, 'tcPr'), 'gridSpan'), 'val')) || 1);
      }
      return row;
    });
    for (const line of tableLines(rows)) lines.push(line);
  }

  /** A table's rows or a row's cells, which content controls may wrap. All else in it is read as an aside. */
  #partsOf(element: Element, name: string): Element[] {
    return element.children.flatMap((child) => {
      if (child.kind !== 'element') {
        for (const line of this.#loose(child, [element])) this.#shared.asides.push(line);
        return [];
      }
      if (child.name !== 'tc') this.#readAttributes(child);
      return child.name === name ? [child] : this.#partsOf(child, name);
    });
  }

  #readAttributes(element: Element): void {
    if (element.attributes.length === 0) return;
    const { asides, formulas, numbers } = this.#shared;
    const attributes = element.attributes.filter((attribute) => {
      if (this.#isForeign) return true;
      if (element.name === 'worksheetSource' && attribute.name === 'sheet') {
        formulas.mention(attributePiece(this.#part, attribute));
      } else if (element.name === 'hyperlink' && attribute.name === 'location') {
        for (const line of formulas.literals(attributePiece(this.#part, attribute))) asides.push(line);
      } else return true;
      return false;
    });
    const lines = attributeLines(this.#part, element, attributes, this.#isForeign, numbers);
    for (const line of lines) asides.push(line);
  }
}

/** A deleted value keeps the label that stands before it, so that the masker still knows it. */
function lineApart(flow: Flow, name: string): Line {
  if (flow.apart?.name !== name) {
    const label = name === 'del' ? /(\p{L}[\p{L} ]{0,30}): *$/u.exec(textOf(flow.line.slice(-4)))?.[1] : undefined;
    flow.apart = { name, line: label ? [{ text: `${label}: ` }] : [] };
    flow.after.push(flow.apart.line);
  }
  return flow.apart.line;
}
