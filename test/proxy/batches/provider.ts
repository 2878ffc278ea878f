import { render } from '../../support/replies.js';
import { addressesIn } from '../../support/upstream.js';

const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
export const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Makes a mock upstream store files and run batches, as OpenAI and Anthropic do. Results come in reverse order. */
export function serveBatches(upstream) {
  const [things, contents] = [new Map(), new Map()];
  const provider = {
    contents,
    /** What the model says to a request, given its JSON. */
    model: (body) => ({ text: `Wrote to ${addressesIn(body).join(' and ')}.` }),
  };
  const add = (prefix, thing, content) => {
    const id = prefix + crypto.randomUUID();
    things.set(id, { id, ...thing });
    contents.set(id, content);
    return things.get(id);
  };
  const replyTo = (url, request) => {
    const body = JSON.stringify(request);
    return JSON.parse(render({ url, body }, provider.model(body)).frames.join(''));
  };
  const operations = {
    async files({ bytes, headers }) {
      const form = await new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
      const file = form.get('file');
      const about = { filename: file.name, mime_type: file.type, purpose: form.get('purpose') };
      return add('file-', about, Buffer.from(await file.arrayBuffer()));
    },
    batches({ json }) {
      const lines = parseLines(contents.get(json.input_file_id).toString()).reverse();
      const results = lines.map(({ custom_id, url, body }) =>
        body.model === 'missing'
          ? { custom_id, response: { status_code: 404, body: { error: { message: JSON.stringify(body) } } } }
          : { custom_id, response: { status_code: 200, body: replyTo(url, body) }, error: null },
      );
      const fileOf = (status) =>
        add('file-', {}, jsonLines(results.filter(({ response }) => response.status_code === status))).id;
      const batch = add('batch_', json);
      const started = { ...batch };
      Object.assign(batch, { output_file_id: fileOf(200), error_file_id: fileOf(404) });
      return started;
    },
    'messages/batches'({ json }) {
      const results = json.requests.reverse().map(({ custom_id, params }) => ({
        custom_id,
        result: { type: 'succeeded', message: replyTo('/v1/messages', params) },
      }));
      const batch = add('msgbatch_', {}, jsonLines(results));
      return Object.assign(batch, { results_url: `${upstream.url}/v1/messages/batches/${batch.id}/results` });
    },
  };
  upstream.handle(async (request, res) => {
    const [, kind, id, part] = /\/(files|messages\/batches|batches)(?:\/([^/?]+))?(?:\/(\w+))?/.exec(request.url) ?? [];
    if (part === 'content' || part === 'results') return res.end(contents.get(id));
    res.setHeader('content-type', 'application/json');
    if (!kind) return res.end(JSON.stringify(replyTo(request.url, request.json)));
    if (id) return res.end(JSON.stringify(things.get(id)));
    const isList = request.method === 'GET';
    res.end(JSON.stringify(isList ? { data: [...things.values()] } : await operations[kind](request)));
  });
  return provider;
}
