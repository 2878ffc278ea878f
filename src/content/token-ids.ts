import { createRequire } from 'node:module';
import type { Tiktoken } from 'js-tiktoken/lite';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import type { WritableText } from './media.js';
import { stringAt } from './shape.js';

/** OpenAI's models that take token ids. They share one encoding, and routers put a vendor's name before them. */
const CL100K_MODELS =
  /^(?:[\w-]+\/)?(?:text-embedding-(?:ada-002|3-small|3-large)|gpt-3\.5-turbo-instruct(?:-\d+)?|(?:davinci|babbage)-002)$/;
const CL100K_SIZE = 100_256;

let encoding: Tiktoken | undefined;

/** Loaded on first use, since its table is large and few callers need it. */
function cl100k(): Tiktoken {
  if (!encoding) {
    const require = createRequire(import.meta.url);
    const library = require('js-tiktoken/lite') as { Tiktoken: typeof Tiktoken };
    encoding = new library.Tiktoken(require('js-tiktoken/ranks/cl100k_base'));
  }
  return encoding;
}

/** The texts that lists of token ids spell, if the model's encoding is known and has every id. */
export function textsOfTokenIds(document: JsonDocument, lists: readonly JsonNode[]): WritableText[] | undefined {
  const texts = decodeTokenIds(lists, stringAt(document.root, 'model'));
  const spell = (index: number, text: string): void => document.replace(lists[index] as JsonNode, JSON.stringify(text));
  // The API takes texts as well, but not the two mixed.
  let isSpeltOut = false;
  return texts?.map((text, index) => ({
    text,
    write(other) {
      if (other === text) return;
      if (!isSpeltOut) for (const entry of texts.entries()) spell(...entry);
      isSpeltOut = true;
      spell(index, other);
    },
  }));
}

function decodeTokenIds(lists: readonly JsonNode[], model: string | undefined): string[] | undefined {
  if (!CL100K_MODELS.test(model ?? '')) return undefined;
  const idOf = (node: JsonNode): number => (node.kind === 'number' ? Number(node.raw) : -1);
  const ids = lists.map((list) => (list.kind === 'array' ? list.items.map(idOf) : [-1]));
  const isKnown = (id: number): boolean => Number.isInteger(id) && id >= 0 && id < CL100K_SIZE;
  return ids.every((list) => list.every(isKnown)) ? ids.map((list) => cl100k().decode(list)) : undefined;
}
