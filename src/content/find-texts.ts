import { WardgateError } from '../errors.js';
import { pastLimit } from '../fair/budget.js';
import type { JsonDocument } from '../wire/json-document.js';
import { isPresent, type JsonNode, type JsonObject } from '../wire/json-nodes.js';
import { isOpaque, openTextFile } from './media.js';
import { foldKey, type Kind, type MediaType, type Owner, type Rule, type Shape, stringAt } from './shape.js';
import { ToolNames } from './tool-names.js';

/** One message of the conversation. */
export interface Turn {
  index: number;
  /** Where it stands in the body, such as `messages[2]`. */
  path: string;
  fromAssistant: boolean;
}

interface Place {
  owner: Owner;
  kind: Kind;
  turn: Turn | undefined;
  /** The message, or else the top-level field. It is built from known keys alone, so it is safe to show. */
  path: string;
  /** The way to the very value, such as `messages[2].content[1].text`. A key that we do not know is shown as `*`. */
  exactPath: string;
  /** The tool whose result or description this is, where the request says. */
  tool?: string;
  run: string | undefined;
  /** The key of a field that the dialect does not know, which may say what its value is. */
  key: string | undefined;
}

/** One text of a request or a reply, with its place. */
export interface Field extends Place {
  text: string;
  /** The text is a piece of the body's own JSON, and must stay JSON. */
  json: boolean;
}

/** A field of a JSON body, which can be given another text. */
export interface BodyField extends Field {
  write(text: string): void;
}

/** A part that no one can inspect. */
export interface Media {
  type: MediaType;
  path: string;
}

export interface Content<Text extends Field = Field> {
  fields: Text[];
  turns: Turn[];
  media: Media[];
}

export function countMedia(media: readonly Media[]): Map<MediaType, number> {
  const counts = new Map<MediaType, number>();
  for (const { type } of media) counts.set(type, (counts.get(type) ?? 0) + 1);
  return counts;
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
): Content<BodyField> {
  const finder = new TextFinder(document, mostTexts);
  finder.visit(node, shape, {
    owner,
    kind: 'text',
    turn: undefined,
    path: '',
    exactPath: '',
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
  readonly content: Content<BodyField> = { fields: [], turns: [], media: [] };
  private readonly toolNames = new ToolNames();

  constructor(
    private readonly document: JsonDocument,
    private readonly mostTexts: number,
  ) {}

  visit(node: JsonNode, shape: Shape, above: Place): void {
    const rule = ruleFor(shape, node);
    if (rule === 'keep' || !isPresent(node)) return;
    const { turn, path, exactPath, key } = above;
    const owner = rule.owner ?? above.owner;
    const tool = (node.kind === 'object' ? this.toolOf(node, rule, owner, turn) : undefined) ?? above.tool;
    const place = { owner, kind: kindOf(rule, above), turn, path, exactPath, tool, run: rule.run, key };
    if (rule.turns) this.visitTurns(node, rule.rest ?? TEXT, place);
    else if (rule.media === 'token_ids') this.addTokenIds(node, place);
    else if (node.kind === 'string' && rule.media) this.addMedia(node, node.value, rule.media, rule.mimeType, place);
    else if (node.kind === 'string') this.addString(node, node.value, place);
    else if (rule.data && (node.kind === 'object' || node.kind === 'array')) this.addJson(node, place);
    else if (rule.data && node.kind === 'number') this.addString(node, node.raw, place);
    else if (node.kind === 'array') this.visitItems(node.items, shape, above);
    else if (node.kind === 'object') this.visitMembers(node, rule, place);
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

  private visitItems(items: readonly JsonNode[], shape: Shape, above: Place): void {
    for (const [position, item] of items.entries())
      this.visit(item, shape, { ...above, exactPath: `${above.exactPath}[${position}]` });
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

  private visitMembers(node: JsonObject, rule: Rule, place: Place): void {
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
      this.visit(value, shape ?? TEXT, {
        ...place,
        path,
        exactPath,
        key: shape && !rule.labelled ? undefined : key.value,
      });
    }
  }

  private addString(node: JsonNode, text: string, place: Place): void {
    if (text !== '') this.add(place, text, false, (other) => this.document.setText(node, other));
  }

  private addJson(node: JsonNode, place: Place): void {
    const text = this.document.sourceOf(node);
    const write = (other: string): void => {
      if (other !== text) this.document.replace(node, other);
    };
    this.add(place, text, true, write);
  }

  private addTokenIds(node: JsonNode, place: Place): void {
    this.checkCount(this.content.media.push({ type: 'token_ids', path: place.path }));
    this.visit(node, TEXT, place);
  }

  private addMedia(node: JsonNode, value: string, type: MediaType, mimeType: string | undefined, place: Place): void {
    const file = openTextFile(value, mimeType);
    if (!file) {
      this.checkCount(this.content.media.push({ type, path: place.path }));
      if (!isOpaque(value)) this.addString(node, value, { ...place, owner: 'label' });
      return;
    }
    const write = (other: string): void => {
      if (other !== file.text) this.document.setText(node, file.encode(other));
    };
    this.add({ ...place, owner: 'document' }, file.text, false, write);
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
