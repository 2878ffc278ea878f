import { isUtf8 } from 'node:buffer';
import { containerOf } from '../signatures.js';
import type { DocumentFormat } from '../types.js';
import { type Allowance, BROKEN, OTHER_FORMAT, Unreadable } from '../unreadable.js';
import { Formulas } from './formulas.js';
import { Layout, type Line, withoutRepeats } from './layout.js';
import { Numbers } from './numbers.js';
import { PartReader, type Shared } from './part-reader.js';
import { type Relationship, relationshipsOf } from './relationships.js';
import { Workbook } from './workbook.js';
import { childOf, childrenOf, XmlPart } from './xml.js';
import { CONTENT_TYPES, unzip, type ZipEntry, zip } from './zip.js';

/** By the root element of the main part. */
const FORMATS = new Map<string, DocumentFormat>([
  ['document', 'docx'],
  ['workbook', 'xlsx'],
  ['presentation', 'pptx'],
]);
const MOST_NESTING = 3;
const XML_NAME = /\.(xml|rels)$/i;
const XML_START = /^(\xef\xbb\xbf)?\s*<|^\xff\xfe<\0|^\xfe\xff\0</;
/** Embedded fonts and printer settings, which say nothing to a reader. */
const WORDLESS = /\.(odttf|fntdata)$|\/printerSettings\d*\.bin$/i;
/** Text that Word takes into a document when it opens it. */
const PLAIN_TEXT = /\.(txt|csv|x?html?)$/i;

/** A DOCX, XLSX or PPTX file. Its first text is the body, and its second all else. Embedded files add to both. */
export class OfficeFile {
  unreadParts = 0;
  format: DocumentFormat = 'docx';
  readonly #entries: ZipEntry[];
  /** By name, in lower case. */
  readonly #parts = new Map<string, XmlPart>();
  readonly #embedded = new Map<ZipEntry, OfficeFile>();
  readonly #shared: Shared;
  readonly #changed = new Map<ZipEntry, Buffer>();
  #body: Line[] = [];
  #rest: Line[] = [];
  #layouts: Layout[] = [];
  #workbook: Workbook | undefined;
  readonly #original: Buffer;

  private constructor(bytes: Buffer, entries: ZipEntry[], numbers: Numbers) {
    this.#shared = { formulas: new Formulas(), numbers, asides: [] };
    this.#original = bytes;
    this.#entries = entries;
  }

  static async open(bytes: Buffer, allowance: Allowance): Promise<OfficeFile> {
    const file = await OfficeFile.#read(bytes, allowance, 0, new Numbers());
    const layouts = [file.#body, withoutRepeats(file.#rest)].map((lines) => new Layout(lines, allowance));
    file.#layouts = layouts.filter(({ text }) => text !== '');
    return file;
  }

  get texts(): string[] {
    return this.#layouts.map(({ text }) => text);
  }

  /** Can be called once. Without a change, it gives the very bytes that were opened. */
  rewrite(texts: readonly string[]): Uint8Array {
    if (texts.length !== this.#layouts.length) throw new Unreadable('the number of its texts has changed');
    for (const [index, layout] of this.#layouts.entries()) layout.write(texts[index] as string);
    this.#shared.numbers.updateCopies();
    return this.#save() ?? this.#original;
  }

  static async #read(bytes: Buffer, allowance: Allowance, depth: number, numbers: Numbers): Promise<OfficeFile> {
    const file = new OfficeFile(bytes, await unzip(bytes, allowance), numbers);
    const others = file.#entries.filter((entry) => !file.#takeAsXml(entry));
    file.#layOut();
    const thumbnail = file.#thumbnail()?.target;
    for (const entry of others) {
      if (entry.bytes.length === 0 || WORDLESS.test(entry.name) || entry.name.toLowerCase() === thumbnail) continue;
      const mayBeOffice = containerOf(entry.bytes) === 'zip' && depth < MOST_NESTING;
      const inner = mayBeOffice && (await OfficeFile.#read(entry.bytes, allowance, depth + 1, numbers).catch(() => {}));
      allowance.check();
      if (inner) file.#embed(entry, inner);
      else if (PLAIN_TEXT.test(entry.name) && isUtf8(entry.bytes) && !entry.bytes.includes(0)) file.#takeAsText(entry);
      else file.unreadParts++;
    }
    return file;
  }

  #takeAsXml({ name, bytes }: ZipEntry): boolean {
    if (PLAIN_TEXT.test(name) || !XML_START.test(bytes.toString('latin1', 0, 1024))) return false;
    try {
      this.#parts.set(name.toLowerCase(), new XmlPart(name, bytes));
    } catch (error) {
      // Office itself writes old drawings that are not well formed, and a custom part may be in any encoding.
      if (XML_NAME.test(name) && !/^customXml\//i.test(name)) throw error;
      return false;
    }
    if (/\.svg$/i.test(name)) this.unreadParts++;
    return true;
  }

  #takeAsText(entry: ZipEntry): void {
    this.#body.push([{ text: entry.bytes.toString(), write: (text) => this.#changed.set(entry, Buffer.from(text)) }]);
  }

  #embed(entry: ZipEntry, inner: OfficeFile): void {
    this.#embedded.set(entry, inner);
    this.#body = this.#body.concat(inner.#body);
    this.#rest = this.#rest.concat(inner.#rest);
    this.unreadParts += inner.unreadParts;
  }

  #layOut(): void {
    const target = relationshipsOf('', this.#parts).find(({ type }) => type === 'officeDocument')?.target;
    const main = this.#parts.get(target ?? '');
    const format = FORMATS.get(main?.root.name ?? '');
    if (!main || !format) throw new Unreadable(target && !main && XML_NAME.test(target) ? BROKEN : OTHER_FORMAT);
    this.format = format;

    const unread = new Map([...this.#parts.values()].map((part) => [part, new PartReader(part, this.#shared)]));
    const take = (part: XmlPart | undefined): Line[] => {
      const reader = part && unread.get(part);
      return reader && unread.delete(part) ? reader.lines() : [];
    };
    const targets = new Map(relationshipsOf(main.name, this.#parts).map(({ id, target }) => [id, target]));
    const partOf = (id: string | undefined) => this.#parts.get(targets.get(id) ?? '');
    if (format === 'xlsx') {
      this.#workbook = new Workbook(main, unread, this.#shared);
      this.#body = this.#workbook.lines(partOf);
    } else this.#body = (format === 'pptx' ? this.#slidesAndNotes(main, partOf) : [main]).flatMap(take);
    this.#rest = [...unread.keys()].flatMap(take).concat(this.#shared.asides);
  }

  #slidesAndNotes(main: XmlPart, partOf: (id: string | undefined) => XmlPart | undefined): (XmlPart | undefined)[] {
    return childrenOf(childOf(main.root, 'sldIdLst')).flatMap(({ attributes }) => {
      const id = attributes.find(({ name }) => name.endsWith(':id'));
      const slide = partOf(id && main.valueOf(id));
      const notes = slide && relationshipsOf(slide.name, this.#parts).find(({ type }) => type === 'notesSlide');
      return [slide, notes && this.#parts.get(notes.target)];
    });
  }

  #thumbnail(): Relationship | undefined {
    return relationshipsOf('', this.#parts).find(({ type }) => type === 'thumbnail');
  }

  /** Undefined if nothing has changed. */
  #save(): Uint8Array | undefined {
    this.#workbook?.save();
    this.#shared.formulas.save();
    for (const [entry, inner] of this.#embedded) {
      const bytes = inner.#save();
      if (bytes) this.#changed.set(entry, Buffer.from(bytes));
    }
    if (this.#changed.size === 0 && [...this.#parts.values()].every(({ edits }) => edits.length === 0))
      return undefined;
    const thumbnail = this.#unlinkThumbnail();
    const kept = this.#entries.filter(({ name }) => name.toLowerCase() !== thumbnail);
    return zip(
      kept.map((entry) => {
        const part = this.#parts.get(entry.name.toLowerCase());
        if (part?.edits.length) return { name: entry.name, bytes: part.toBytes(), isDense: false };
        return { ...entry, bytes: this.#changed.get(entry) ?? entry.bytes };
      }),
    );
  }

  /** The thumbnail is a picture of the first page, with its real values. Gives its name. */
  #unlinkThumbnail(): string | undefined {
    const thumbnail = this.#thumbnail();
    const types = this.#parts.get(CONTENT_TYPES.toLowerCase());
    thumbnail?.list.replace(thumbnail.element, '');
    for (const override of childrenOf(types?.root, 'Override')) {
      if (types?.attribute(override, 'PartName')?.toLowerCase() === `/${thumbnail?.target}`)
        types.replace(override, '');
    }
    return thumbnail?.target;
  }
}
