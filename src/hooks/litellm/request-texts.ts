import { applyAllEdits, type RequestBody, readRequestBody, withDocuments } from '../../content/body.js';
import type { Content, Field } from '../../content/content.js';
import { checkLength } from '../../content/limits.js';
import type { DocumentReader } from '../../content/open-documents.js';
import { CHAT_REQUEST } from '../../dialects/openai/shapes.js';
import { WardgateError } from '../../errors.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at, canonicalJson, itemsOf, stringOf } from '../../wire/json-nodes.js';
import { type Message, type Rewrites, requireFullRewrites, rewritesOf } from './message.js';

/** The places in a message from which LiteLLM takes its `texts`. */
const LISTED_PATH = /\.(?:content|text)$/;
const IMAGE = { type: 'image', path: 'images' } as const;

/**
 * LiteLLM sends a request twice over. Its `structured_messages` say whose each text is. Its `texts` and `tool_calls`
 * do not, but only they are written back in place: for an API other than OpenAI's chat, changed messages are
 * translated back, which may lose detail. So we read the first, and answer with the second where we can.
 */
export interface RequestTexts {
  content: Content;
  chat: RequestBody;
  /** The field of each of `texts`. One that is empty, an encoded file or a piece of a longer field has none. */
  ofTexts: (Field | undefined)[];
  ofCalls: (Field | undefined)[];
  /** The fields that stand in no message, such as the input for an embedding. */
  strays: Field[];
}

export async function readRequestTexts(message: Message, reader: DocumentReader): Promise<RequestTexts> {
  const { limits } = reader;
  const body = await readRequestBody(Buffer.from(message.chat), CHAT_REQUEST, limits, reader);
  const chat = await withDocuments(body, reader);
  const { fields, turns, media } = chat.content;
  const strays: Field[] = [];
  const stray = (text: string, path: string, owner: Field['owner'], kind: Field['kind']): Field | undefined => {
    if (text === '') return undefined;
    strays.push(loneField(text, path, owner, kind));
    reader.budget?.reach('request_texts', fields.length + strays.length);
    return strays.at(-1);
  };

  const listed = fields.filter(
    ({ turn, owner, exactPath }) => turn && owner !== 'label' && LISTED_PATH.test(exactPath),
  );
  const exact = pairUp(message.texts, listed, (text) => text);
  const paired = new Set(exact);
  const isPiece = pieceFinder(listed.filter((field) => !paired.has(field)));
  const encodedFiles = contentsOf(chat);
  for (const { text } of listed) encodedFiles.delete(text);
  const ofTexts = message.texts.map((text, index) => {
    if (exact[index] || encodedFiles.has(text) || isPiece(text)) return exact[index];
    return stray(text, `texts[${index}]`, 'user', 'text');
  });
  const callArguments = message.toolCalls.map((call) => call.arguments);
  const called = fields.filter(({ kind }) => kind === 'arguments');
  const ofCalls = pairUp(callArguments, called, meaningOf).map(
    (field, index) => field ?? stray(callArguments[index] ?? '', `tool_calls[${index}]`, 'assistant', 'arguments'),
  );

  const all = [...fields, ...strays];
  const allTexts = all.map(({ text }) => text);
  checkLength(allTexts, limits);
  const images = Array.from({ length: turns.length > 0 ? 0 : message.imageCount }, () => IMAGE);
  return { content: { ...chat.content, fields: all, media: [...media, ...images] }, chat, ofTexts, ofCalls, strays };
}

/** A text that stands in no message. */
export function loneField(text: string, path: string, owner: Field['owner'], kind: Field['kind'] = 'text'): Field {
  return { text, owner, kind, path, exactPath: path, turn: undefined, run: undefined, key: undefined, json: false };
}

/** Throws where an edit would not reach the model. */
export async function writeEdits(
  message: Message,
  found: RequestTexts,
  edits: ReadonlyMap<Field, string>,
): Promise<Rewrites> {
  const { chat, ofTexts, ofCalls, strays } = found;
  const edited = (field: Field | undefined): string | undefined => field && edits.get(field);
  const rewrites = rewritesOf(
    message,
    message.texts.map((text, index) => edited(ofTexts[index]) ?? text),
    message.toolCalls.map((call, index) => edited(ofCalls[index]) ?? call.arguments),
  );
  const inPlace = new Set([...ofTexts, ...ofCalls]);
  const others = chat.content.fields.filter((field) => edits.has(field) && !inPlace.has(field));
  if (others.length === 0) return rewrites;

  const body = JsonDocument.tryParse((await applyAllEdits(chat, edits)) ?? message.chat, Number.POSITIVE_INFINITY);
  const [messages, tools] = [at(body?.root, 'messages'), at(body?.root, 'tools')];
  if (!body || !messages || !tools) throw new Error('The edited request is no longer JSON.');
  if (others.some(({ turn }) => !turn)) rewrites.tools = body.sourceOf(tools);
  const inMessage = others.find(({ turn }) => turn);
  if (!inMessage) return rewrites;

  requireFullRewrites(message, inMessage.exactPath);
  // Given messages, LiteLLM ignores `texts` and `tool_calls`.
  const lost = strays.find((field) => edits.has(field));
  if (lost) {
    throw new WardgateError(
      'unsupported_request',
      `Wardgate must change both ${inMessage.exactPath} and ${lost.path}, and LiteLLM takes back only one of them. ` +
        "Send them as ordinary message text, or point LiteLLM's api_base at the gateway.",
    );
  }
  return { ...rewrites, structured_messages: body.sourceOf(messages) };
}

/** The messages' texts as they were sent. One that encodes a file has other fields, or none. */
function contentsOf({ document }: RequestBody): Set<string | undefined> {
  const contents = itemsOf(at(document.root, 'messages')).map((message) => at(message, 'content'));
  const parts = contents.flatMap(itemsOf).map((part) => at(part, 'text'));
  return new Set([...contents, ...parts].map(stringOf));
}

/** For each text, the first field with the same key that no earlier text has taken. */
function pairUp(texts: readonly string[], fields: readonly Field[], keyOf: (text: string) => string) {
  const waiting = new Map<string, Field[]>();
  for (const field of fields.toReversed()) {
    const key = keyOf(field.text);
    const same = waiting.get(key) ?? [];
    same.push(field);
    waiting.set(key, same);
  }
  return texts.map((text): Field | undefined => waiting.get(keyOf(text))?.pop());
}

/** LiteLLM writes an Anthropic call's input as JSON twice, not always alike. */
function meaningOf(callArguments: string): string {
  const document = JsonDocument.tryParse(callArguments);
  return document ? canonicalJson(document.root) : callArguments;
}

/** LiteLLM joins some neighbouring blocks into one message. The search only moves forward, so it is one pass. */
function pieceFinder(fields: readonly Field[]): (text: string) => boolean {
  const joined = fields.map(({ text }) => text).join('\0');
  let from = 0;
  return (text) => {
    const start = text.includes('\0') ? -1 : joined.indexOf(text, from);
    from = start < 0 ? joined.length : start + text.length;
    return start >= 0;
  };
}
