import type { ServerResponse } from 'node:http';
import { crc32 } from 'node:zlib';
import { dataFrame, render } from '../../support/replies.js';
import { wordsOf } from './words.js';

/** One answer of the scripted model. */
export interface Turn {
  text?: string;
  calls?: { name: string; args: string }[];
  /** A call to one of the Responses API's custom tools, whose input is free text. */
  customCall?: { name: string; input: string };
}

export interface ModelRequest {
  url: string;
  body: string;
  json: Record<string, unknown>;
}

export interface Script {
  /** The answers of the main conversation, in order. */
  turns: Turn[];
  /** Requests that the client makes on the side, such as for a title. Each kind must come at least once. */
  asides?: { name: string; matches(request: ModelRequest): boolean; turn: Turn }[];
}

export const call = (name: string, args: object): Turn => ({ calls: [{ name, args: JSON.stringify(args) }] });

export const isEmbedding = ({ url }: { url: string }): boolean => url.endsWith('/embeddings');

const DIMENSIONS = 256;

/** Marks the words that a text has, which is enough for a retriever to find passages on a question's subject. */
function embed(text: string): Float32Array {
  const vector = new Float32Array(DIMENSIONS);
  for (const word of wordsOf(text.toLowerCase())) vector[crc32(word) % DIMENSIONS] += 1;
  return vector.map(Math.sqrt);
}

function embeddings({ json }: ModelRequest) {
  const data = [json.input].flat().map((text, index) => {
    const vector = embed(String(text));
    const embedding = json.encoding_format === 'base64' ? Buffer.from(vector.buffer).toString('base64') : [...vector];
    return { object: 'embedding', index, embedding };
  });
  const body = { object: 'list', model: json.model, data, usage: { prompt_tokens: 7, total_tokens: 7 } };
  return { type: 'application/json', frames: [JSON.stringify(body)] };
}

function customToolCall({ name, input }: { name: string; input: string }) {
  const id = crc32(input);
  const item = { type: 'custom_tool_call', id: `ctc_${id}`, call_id: `call_${id}`, name, input };
  const events = [
    { type: 'response.created', response: { id: `resp_${id}`, output: [] } },
    { type: 'response.output_item.added', output_index: 0, item: { ...item, input: '' } },
    { type: 'response.custom_tool_call_input.delta', output_index: 0, item_id: item.id, delta: input },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id: `resp_${id}`, status: 'completed', output: [item] } },
  ];
  return { type: 'text/event-stream', frames: events.map((event) => `event: ${event.type}\n${dataFrame(event)}`) };
}

/** Plays the model's part of a script. */
export function perform({ turns, asides = [] }: Script) {
  const turnsLeft = [...turns];
  const asidesLeft = new Set(asides);
  const unexpected: string[] = [];

  function replyTo(request: ModelRequest) {
    if (isEmbedding(request)) return embeddings(request);
    if (!request.body) return undefined;
    const aside = asides.find(({ matches }) => matches(request));
    if (aside) asidesLeft.delete(aside);
    const turn = aside?.turn ?? turnsLeft.shift();
    if (!turn) return undefined;
    if (turn.customCall) return customToolCall(turn.customCall);
    return render(request, { ...turn, text: turn.text?.split(/(?<= )/) });
  }

  return {
    answer(request: ModelRequest, response: ServerResponse): void {
      const reply = replyTo(request);
      if (reply) {
        response.writeHead(200, { 'content-type': reply.type }).end(reply.frames.join(''));
        return;
      }
      unexpected.push(request.url);
      response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message: 'The script has no answer to this request.' } }));
    },
    /** The ways in which the conversation differed from the script. */
    departures: (): string[] => [
      ...(turnsLeft.length > 0 ? [`${turnsLeft.length} of ${turns.length} turns were never asked for`] : []),
      ...[...asidesLeft].map(({ name }) => `no request for ${name}`),
      ...unexpected.map((url) => `an unexpected request to ${url}`),
    ],
  };
}
