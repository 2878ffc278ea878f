import { type JsonNode, stringOf } from '../wire/json-nodes.js';

/** Whose text it is. A `label` is stored by the provider or steers decoding, and is not read by the model as prose. */
export type Owner = 'system' | 'tool_description' | 'user' | 'assistant' | 'tool' | 'document' | 'label';

/**
 * What a text is for, which decides how it is restored. An `answer` is JSON when the request asked for JSON;
 * `arguments` always are; `command` is plain input for a tool; `signed` text is never changed.
 */
export type Kind = 'text' | 'answer' | 'arguments' | 'command' | 'signed';

export type MediaType = 'image' | 'audio' | 'video' | 'file' | 'token_ids';

/**
 * Describes a part of a body. A string is text, a list has this shape for each item, and an object has `fields`.
 * Fields that a shape does not list are text too: the list is of what to treat otherwise.
 */
export interface Rule {
  /** These two are inherited by everything below. */
  owner?: Owner;
  kind?: Kind;
  /** By folded key. */
  fields?: ReadonlyMap<string, Shape>;
  /** The shape of all other members, where their keys are names that must stay. */
  rest?: Shape;
  /** The keys of those members say what their values are, as the names of a prompt's variables do. */
  labelled?: boolean;
  /** Free-form JSON, taken as one text, because keys and numbers in it hold data too. */
  data?: boolean;
  /** This is the list of messages. */
  turns?: boolean;
  /** Neighbouring texts with the same `run` are pieces of one text. */
  run?: string;
  /** Bytes, or a link or id for them. */
  media?: MediaType;
  mimeType?: string;
  /** This is a part that may hold a PDF. Makes the part that carries its text instead. */
  asText?: (text: string) => object;
  /** This is a call of a tool, or the result of one. */
  call?: (node: JsonNode) => ToolReference;
  result?: (node: JsonNode) => ToolReference;
}

/** A result names its tool, or gives the id of its call, or does neither and answers the next call in order. */
export interface ToolReference {
  id?: string;
  name?: string;
}

export type Shape = 'keep' | Rule | ((node: JsonNode) => Shape);

const FOLDED = /^[a-z]*$/;

/**
 * Ollama matches keys as Go does, without regard to case (so the long s is an s), and Gemini takes both camel and
 * snake case. Every spelling must get the same treatment.
 */
export function foldKey(key: string): string {
  return FOLDED.test(key) ? key : key.toLowerCase().replaceAll('_', '').replaceAll('\u017f', 's');
}

/** The member of a request's object, however its key is spelt. */
export function member(node: JsonNode | undefined, ...keys: string[]): JsonNode | undefined {
  let current = node;
  for (const key of keys) {
    if (current?.kind !== 'object') return undefined;
    const folded = foldKey(key);
    current = current.members.find((entry) => foldKey(entry.key.value) === folded)?.value;
  }
  return current;
}

/** A member such as `role` or `type`, in lower case. */
export function tag(node: JsonNode | undefined, ...keys: string[]): string | undefined {
  const value = member(node, ...keys);
  return value?.kind === 'string' ? value.value.toLowerCase() : undefined;
}

/** A member such as `name`, as it is written. */
export function stringAt(node: JsonNode | undefined, ...keys: string[]): string | undefined {
  return stringOf(member(node, ...keys)) || undefined;
}

/** Fields that must never change, from a list of their names. */
export function keptFields(names: string): Record<string, Shape> {
  return Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, 'keep']),
  );
}

/** Where the echo upstream shows what it received. Replies keep it as it is. */
export const ECHO_FIELD = 'upstream_received';

const STRUCTURE = keptFields('id type role model object status cache_control');

/** An object of the protocol. Its ids and tags are kept, unlike keys of the same name inside tool arguments. */
export function object(fields: Record<string, Shape>, rule: Rule = {}): Rule {
  const entries = Object.entries({ ...STRUCTURE, ...fields });
  return { ...rule, fields: new Map(entries.map(([key, shape]) => [foldKey(key), shape])) };
}

/** Chooses a shape by the value of one member. */
export function byTag(key: string, shapes: Record<string, Shape>, otherwise: Shape): Shape {
  const byValue = new Map(Object.entries(shapes));
  return (node) => byValue.get(tag(node, key) ?? '') ?? otherwise;
}

export const LABEL: Rule = { owner: 'label' };
export const LABELS: Rule = { owner: 'label', data: true };
export const ANSWER: Rule = { kind: 'answer' };
export const ARGUMENTS: Rule = { kind: 'arguments', data: true };
export const COMMAND: Rule = { kind: 'command' };
export const TOOL_OUTPUT: Rule = { owner: 'tool', data: true };

export function holdsNumbers(node: JsonNode): boolean {
  return node.kind === 'array' && node.items.some((item) => item.kind === 'number');
}

/** A prompt, or a list of them, that may also come as token ids. */
export const PROMPT: Shape = (node) =>
  holdsNumbers(node) || (node.kind === 'array' && node.items.some(holdsNumbers)) ? { media: 'token_ids' } : {};

const SCHEMA_VALUES: Rule = { data: true };
const NAMED_SCHEMAS: Rule = { rest: () => SCHEMA };

/** A JSON Schema: its descriptions and example values are text, its keys and structure are not. */
export const SCHEMA: Rule = object(
  {
    ...keptFields('required format $ref $id $schema $anchor propertyOrdering dependentRequired discriminator'),
    properties: NAMED_SCHEMAS,
    patternProperties: NAMED_SCHEMAS,
    definitions: NAMED_SCHEMAS,
    $defs: NAMED_SCHEMAS,
    enum: SCHEMA_VALUES,
    const: SCHEMA_VALUES,
    default: SCHEMA_VALUES,
    example: SCHEMA_VALUES,
    examples: SCHEMA_VALUES,
  },
  { rest: () => SCHEMA },
);
