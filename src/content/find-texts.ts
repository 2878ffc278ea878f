import { WardgateError } from '../errors.js';
import { pastLimit } from '../fair/budget.js';
import type { JsonDocument } from '../wire/json-document.js';
import { isPresent, type JsonNode, type JsonObject, type JsonString } from '../wire/json-nodes.js';
import { type Piece, piecesOfFile, piecesOfText } from './attachments.js';
import type { BodyField, Content, Media, Place, Turn } from './content.js';
import { inlineFileIn, isOpaqueLink } from './inline-files.js';
import type { AttachedFile, Defer } from './media.js';
import { foldKey, holdsNumbers, type Kind, type Owner, type Rule, type Shape, stringAt } from './shape.js';
import { textsOfTokenIds } from './token-ids.js';
import { ToolNames } from './tool-names.js';

/** What stands round a value. */
interface Surroundings {
  /** Its key, known to the dialect or not. */
  name?: string;
  /** Puts a text in place of the part that it belongs to. */
  replacePart?: (text: string) => void;
}

const PLAIN_KEY = /^[A-Za-z_]{1,30}$/;
/** Safe to show wherever they stand, though no shape needs to list them. */
const COMMON_KEYS = new Set(['description', 'title', 'text', 'content', 'output']);
const TEXT: Rule = {};

/** Finds every text below `node`, in source order. Where the shape names no owner, it is `owner`. */
export function findTexts(
  document: JsonDocument,
  node: JsonNode,
  shape: Shape,
  owner: Owner,
  mostTexts = Number.POSITIVE_INFINITY,
  defer: Defer = (writeWhole) => writeWhole(),
): Content<BodyField> {
  const finder = new TextFinder(document, mostTexts, defer);
  finder.visit(node, shape, {
    owner,
    kind: 'text',
    turn: undefined,
    path: '',
    exactPath: '',
    tool: undefined,
    run: undefined,
    key: undefined,
  });
  return finder.content;
}

function ruleFor(shape: Shape, node: JsonNode): Rule | 'keep' {
  return typeof shape === 'function' ? ruleFor(shape(node), node) : shape;
}

/** Only the model signs, so a signature on anyone else's text protects nothing. */
function kindOf(rule: Rule, above: Place): Kind {
  const forged = rule.kind === 'signed' && (rule.owner ?? above.owner) !== 'assistant';
  return forged ? 'text' : (rule.kind ?? above.kind);
}

/** A known key may be spelt with letters that a header cannot hold, and with any number of underscores. */
function spellingOf(key: string): string {
  return /[^a-z]/.test(key) ? key.normalize('NFKC').replace(/_+/g, '_') : key;
}

class TextFinder {
  readonly content: Content<BodyField> = { fields: [], turns: [], media: [], documents: [] };
  private readonly toolNames = new ToolNames();

  constructor(
    private readonly document: JsonDocument,
    private readonly mostTexts: number,
    private readonly defer: Defer,
  ) {}

  visit(node: JsonNode, shape: Shape, above: Place, around: Surroundings = {}): void {
    const rule = ruleFor(shape, node);
    if (rule === 'keep' || !isPresent(node)) return;
    const { turn, path, exactPath, key } = above;
    const owner = rule.owner ?? above.owner;
    const tool = (node.kind === 'object' ? this.toolOf(node, rule, owner, turn) : undefined) ?? above.tool;
    const place = { owner, kind: kindOf(rule, above), turn, path, exactPath, tool, run: rule.run, key };
    if (rule.turns) this.visitTurns(node, rule.rest ?? TEXT, place);
    else if (rule.media === 'token_ids') this.addTokenIds(node, place);
    else if (node.kind === 'string') this.visitString(node, rule, place, around);
    else if (rule.data && (node.kind === 'object' || node.kind === 'array')) this.addJson(node, place);
    else if (rule.data && node.kind === 'number') this.addString(node, node.raw, place);
    else if (node.kind === 'array') this.visitItems(node.items, shape, above, around);
    else if (node.kind === 'object') this.visitMembers(node, rule, place, around);
  }

  /** Empty messages and images cost as much to keep track of as texts do, so each kind is held to the limit. */
  private checkCount(count: number): void {
    if (count > this.mostTexts) throw pastLimit('request_texts', this.mostTexts);
  }

  private toolOf(node: JsonNode, rule: Rule, owner: Owner, turn: Turn | undefined): string | undefined {
    if (rule.call) return this.toolNames.called(rule.call(node), turn?.index);
    if (rule.result) return this.toolNames.answered(rule.result(node));
    return owner === 'tool_description' && rule.fields?.has('name') ? stringAt(node, 'name') : undefined;
  }

  private visitItems(items: readonly JsonNode[], shape: Shape, above: Place, { name }: Surroundings): void {
    for (const [position, item] of items.entries())
      this.visit(item, shape, { ...above, exactPath: `${above.exactPath}[${position}]` }, { name });
  }

  private visitTurns(node: JsonNode, shape: Shape, place: Place): void {
    if (node.kind === 'array') this.checkCount(this.content.turns.length + node.items.length);
    // Gemini takes a lone message in place of a list, and Responses a string.
    for (const [position, item] of (node.kind === 'array' ? node.items : [node]).entries()) {
      const rule = ruleFor(shape, item);
      const turn = {
        index: this.content.turns.length,
        path: node.kind === 'array' ? `${place.path}[${position}]` : place.path,
        fromAssistant: rule !== 'keep' && rule.owner === 'assistant',
      };
      this.content.turns.push(turn);
      this.visit(item, shape, {
        ...place,
        turn,
        path: turn.path,
        exactPath: node.kind === 'array' ? `${place.exactPath}[${position}]` : place.exactPath,
      });
    }
  }

  private visitMembers(node: JsonObject, rule: Rule, place: Place, around: Surroundings): void {
    const { asText } = rule;
    const replacePart = asText
      ? (text: string): void => this.document.replaceWhole(node, JSON.stringify(asText(text)))
      : around.replacePart;
    const seen = new Set<string>();
    for (const { key, value } of node.members) {
      const folded = foldKey(key.value);
      const known = rule.fields?.get(folded);
      if (known && seen.has(folded) && !rule.rest) {
        throw new WardgateError(
          'invalid_json',
          `The key "${spellingOf(key.value)}" is given in two spellings. Send it once.`,
        );
      }
      seen.add(folded);
      const shape = known ?? rule.rest;
      if (shape === 'keep') continue;
      const path = place.path || (known ? spellingOf(key.value) : 'an unknown field');
      const step = known || COMMON_KEYS.has(key.value) ? spellingOf(key.value) : '*';
      const exactPath = place.exactPath ? `${place.exactPath}.${step}` : step;
      if (!shape && !PLAIN_KEY.test(key.value))
        this.addString(key, key.value, { ...place, owner: 'label', kind: 'text', path, exactPath, key: undefined });
      this.visit(
        value,
        shape ?? TEXT,
        {
          ...place,
          path,
          exactPath,
          key: shape && !rule.labelled ? undefined : key.value,
        },
        { name: key.value, replacePart },
      );
    }
  }

  private addString(node: JsonNode, text: string, place: Place): void {
    if (text !== '') this.addText(place, text, false, (other) => this.document.setText(node, other));
  }

  private addJson(node: JsonNode, place: Place): void {
    const text = this.document.sourceOf(node);
    const write = (other: string): void => {
      if (other !== text) this.document.replace(node, other);
    };
    this.addText(place, text, true, write);
  }

  /** A tool's result is often JSON, with the files that it fetched inside. */
  private addText(place: Place, text: string, json: boolean, write: BodyField['write']): void {
    if (place.owner === 'tool') this.addPieces(piecesOfText({ text, write }, this.defer), place, json);
    else this.add(place, text, json, write);
  }

  private addTokenIds(node: JsonNode, place: Place): void {
    const isList = node.kind === 'array' && !holdsNumbers(node);
    const prompts = isList ? node.items : [node];
    const texts = textsOfTokenIds(this.document, prompts);
    if (!texts) {
      for (const _ of prompts.filter(holdsNumbers)) this.addMedia({ type: 'token_ids', path: place.path });
      this.visit(node, TEXT, place);
      return;
    }
    for (const [index, { text, write }] of texts.entries())
      this.add(isList ? { ...place, exactPath: `${place.exactPath}[${index}]` } : place, text, false, write);
  }

  private visitString(node: JsonString, { media, mimeType }: Rule, place: Place, around: Surroundings): void {
    const site = {
      media,
      mimeType,
      key: around.name,
      isUnknown: place.key !== undefined && !COMMON_KEYS.has(place.key),
    };
    const write = (other: string): void => this.document.setText(node, other);
    const inline = place.kind === 'signed' ? undefined : inlineFileIn(node.value, site, write);
    const pieces = inline && piecesOfFile(inline.file, inline.content, this.defer);
    if (pieces && inline.isAttachment) {
      // A document inside a mail or JSON is not all that its part holds.
      const replacePart = inline.content.is === 'document' ? around.replacePart : undefined;
      this.addPieces(pieces, { ...place, owner: 'document' }, false, replacePart);
    } else if (pieces) this.addPieces(pieces, place, false);
    else if (!media) this.addString(node, node.value, place);
    else {
      this.addMedia({ type: media, path: place.path });
      if (!isOpaqueLink(node.value)) this.addString(node, node.value, { ...place, owner: 'label' });
    }
  }

  private addPieces(pieces: Piece[], place: Place, json: boolean, replacePart?: Surroundings['replacePart']): void {
    for (const piece of pieces) {
      if (piece.is === 'text') this.add(place, piece.text, json, piece.write);
      else if (piece.is === 'bytes') this.addMedia({ type: piece.type, path: place.path });
      else this.addDocument(piece.file, place, piece.replaceWithText ?? replacePart);
    }
  }

  private addDocument(file: AttachedFile, place: Place, replacePart: Surroundings['replacePart']): void {
    const media: Media = { type: 'file', path: place.path };
    this.addMedia(media);
    this.content.documents.push({
      file,
      place: { ...place, owner: 'document' },
      media,
      position: this.content.fields.length,
      replaceWithText: replacePart ?? ((text) => file.write(Buffer.from(text), 'text/plain')),
    });
  }

  private addMedia(media: Media): void {
    this.checkCount(this.content.media.push(media));
  }

  private add(
    { owner, kind, turn, path, exactPath, tool, run, key }: Place,
    text: string,
    json: boolean,
    write: BodyField['write'],
  ): void {
    this.checkCount(this.content.fields.length + 1);
    this.content.fields.push({ owner, kind, turn, path, exactPath, tool, run, key, text, json, write });
  }
}
