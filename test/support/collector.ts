import { gunzipSync } from 'node:zlib';
import { startUpstream } from './upstream.js';

const plain = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP collector on loopback. `spans` reads what it was sent as JSON, and `env` has a gateway send that promptly. */
export async function startCollector(tls = undefined) {
  const server = await startUpstream(tls);
  const accept = () => server.handle((_, res) => res.end());
  accept();
  const bytesOf = ({ headers, bytes }) => (headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes);
  return Object.assign(server, {
    accept,
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: server.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '10',
    },
    received: () => Buffer.concat(server.requests.map(bytesOf)),
    spans: () =>
      server.requests
        .flatMap((request) => JSON.parse(bytesOf(request).toString()).resourceSpans)
        .flatMap(({ resource, scopeSpans }) =>
          scopeSpans
            .flatMap(({ spans }) => spans)
            .map((span) => ({ ...span, attributes: plain(span.attributes), resource: plain(resource.attributes) })),
        ),
  });
}
