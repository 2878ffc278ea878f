import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const COMMIT = 'a'.repeat(40);

export async function listen(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A hub that serves `files` as any repository. Like the real one, it redirects small files within itself and ONNX
 * files to storage on another origin. Change the fields of what it returns to make it misbehave.
 */
export async function startHub(files) {
  const hub = {
    url: '',
    files,
    commit: COMMIT,
    /** The token that a gated repository wants. */
    token: undefined,
    /** Answers a request in the hub's place by returning true. */
    intercept: (_request, _response) => false,
    /** Sends the bytes of an ONNX file. */
    deliver: (bytes, response) => response.end(bytes),
    ranges: true,
    requests: [],
    downloads: [],
  };
  const sendFile = (path, request, response, deliver) => {
    const from = Number((hub.ranges && /\d+/.exec(request.headers.range ?? '')?.[0]) || 0);
    const bytes = Buffer.from(hub.files[path]).subarray(from);
    response.writeHead(from > 0 ? 206 : 200, { 'content-length': bytes.length });
    deliver(bytes, response);
  };
  const storage = await listen(
    createServer((request, response) => {
      hub.downloads.push(request.headers);
      sendFile(request.url.slice(1), request, response, hub.deliver);
    }),
  );
  hub.url = await listen(
    createServer((request, response) => {
      hub.requests.push(request);
      if (hub.intercept(request, response)) return;
      if (request.url.startsWith('/api/models/')) {
        const siblings = Object.keys(hub.files).map((rfilename) => ({ rfilename }));
        return response.end(JSON.stringify({ sha: hub.commit, siblings, cardData: { license: 'mit' } }));
      }
      if (hub.token && request.headers.authorization !== `Bearer ${hub.token}`) {
        return response.writeHead(401, { 'x-error-code': 'GatedRepo' }).end();
      }
      const [, route, commit, path] = /(resolve|cache)\/(\w+)\/(.*)/.exec(request.url);
      if (commit !== hub.commit) return response.writeHead(404).end();
      const bytes = Buffer.from(hub.files[path]);
      if (path.includes('.onnx')) {
        const etag = `"${createHash('sha256').update(bytes).digest('hex')}"`;
        const headers = { location: `${storage}/${path}`, 'x-linked-etag': etag, 'x-linked-size': bytes.length };
        return response.writeHead(302, headers).end();
      }
      if (route === 'resolve') return response.writeHead(307, { location: `/cache/${commit}/${path}` }).end();
      response.setHeader(
        'etag',
        `"${createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')}"`,
      );
      sendFile(path, request, response, (rest) => response.end(rest));
    }),
  );
  return hub;
}
