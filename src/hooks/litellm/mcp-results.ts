import { WardgateError } from '../../errors.js';
import type { RequestContext } from '../../http/request-context.js';
import { type Decision, enforce } from '../../pipeline/decide.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { guardRequestOf } from './calls.js';
import type { Message } from './message.js';
import { loneField } from './request-texts.js';

/** Cuts planted orders from an MCP tool's result. It keeps its real values, since no reply of ours could restore them. */
export async function cutResult(
  { side, texts }: Message,
  pipeline: Pipeline,
  context: RequestContext,
): Promise<{ decision: Decision; texts: string[] }> {
  if (side === 'request') {
    throw new WardgateError(
      'invalid_request',
      "This api_base takes only LiteLLM's mode post_mcp_call. Remove the others.",
    );
  }
  const fields = texts.map((text, index) => loneField(text, `texts[${index}]`, 'tool'));
  const request = guardRequestOf({ fields, turns: [], media: [] }, pipeline, context);
  const cleared = enforce(await pipeline.decide(await pipeline.score(await pipeline.recall(request))));
  // Masking still refuses a blocked type of data. Its stand-ins are dropped, so they are not counted.
  const masked = await pipeline.mask({ ...cleared, observer: {} });
  const { edits } = await pipeline.cut({ ...masked, maskedTexts: new Map(), maskedToCut: new Map() });
  return { decision: cleared.ruling.decision, texts: fields.map((field) => edits.get(field) ?? field.text) };
}
