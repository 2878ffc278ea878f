import { member } from '../../content/shape.js';
import type { Masker } from '../../mask/types.js';
import type { TracedCall } from '../../telemetry/tracing.js';
import { stringOf } from '../../wire/json-nodes.js';
import type { Routed } from '../exchange.js';

const MODEL_NAME = /^[\w.:/@-]{1,100}$/;

/** What a trace may say of the upstream call. */
export async function describeCall(exchange: Routed<unknown>): Promise<TracedCall> {
  const { snapshot, upstream, endpoint, pathModel, body } = exchange;
  const model = pathModel ?? stringOf(member(body?.document.root, 'model')) ?? '';
  const harmless = MODEL_NAME.test(model) && (await holdsNothingSensitive(model, snapshot.pipeline.masker));
  return {
    api: upstream.dialect.tracedAs ?? upstream.dialect.api,
    endpoint: endpoint?.name,
    origin: upstream.origin,
    model: harmless ? model : undefined,
  };
}

/** The model's name is forwarded as it came, and a caller that swaps two arguments has put its key there. */
function holdsNothingSensitive(text: string, masker: Masker): Promise<boolean> {
  return masker
    .conversation({ scope: 'trace' })
    .mask([{ text }])
    .then(
      ([masked]) => masked?.text === text,
      () => false,
    );
}
