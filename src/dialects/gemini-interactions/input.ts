import { member, stringAt } from '../../content/shape.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { isPresent, type JsonNode } from '../../wire/json-nodes.js';
import type { AfterWithheld } from '../calls/call-dialect.js';
import { listOf } from '../calls/edit-json.js';
import { NOT_RUN } from '../calls/judge.js';
import { type AfterBlock, BLOCK_ID_MARK } from '../dialect.js';
import { outputStep } from './answer.js';
import { isContent } from './shapes.js';

const PREVIOUS = 'previous_interaction_id';

/** What the provider would have stored of a blocked request, had it answered. */
interface KeptRequest {
  previous: string | null;
  /** The input and our answer, each as JSON source. */
  steps: string[];
}

export const previousId = (request: JsonNode | undefined): string | undefined => stringAt(request, PREVIOUS);

/** The input as steps, however it is written. */
function stepsOf(request: JsonDocument): string[] {
  const input = member(request.root, 'input');
  if (!isPresent(input)) return [];
  const items = input.kind === 'array' ? input.items : [input];
  const sources = items.map((item) => request.sourceOf(item));
  const content = input.kind === 'string' ? [`{"type":"text","text":${sources[0]}}`] : sources;
  const isOneStep = input.kind === 'string' || (items.length > 0 && items.every(isContent));
  return isOneStep ? [`{"type":"user_input","content":${listOf(content)}}`] : sources;
}

function putFirst(request: JsonDocument, steps: readonly string[]): void {
  const input = member(request.root, 'input');
  const all = listOf([...steps, ...stepsOf(request)]);
  if (input) request.replace(input, all);
  else request.addMember(request.root, 'input', all);
}

export const AFTER_BLOCK: AfterBlock = {
  keep(request, answer) {
    const steps = [...stepsOf(request), JSON.stringify(outputStep(answer))];
    return JSON.stringify({ previous: previousId(request.root) ?? null, steps } satisfies KeptRequest);
  },

  continuedId: (request) => (previousId(request)?.startsWith(BLOCK_ID_MARK) ? previousId(request) : undefined),

  rewrite(request, _answer, kept) {
    const named = member(request.root, PREVIOUS);
    if (kept === undefined || !named) return;
    const { previous, steps } = JSON.parse(kept) as KeptRequest;
    putFirst(request, steps);
    request.replace(named, JSON.stringify(previous));
  },
};

export const AFTER_WITHHELD: AfterWithheld = {
  idsIn: (request) => [previousId(request) ?? []].flat(),

  rewrite(request, [turn]) {
    if (!turn) return;
    // A call's `type` is its name here, which Gemini wants with the result.
    const results = turn.calls.map(({ id, type }) => ({
      type: 'function_result',
      call_id: id,
      name: type,
      result: NOT_RUN,
      is_error: true,
    }));
    putFirst(
      request,
      [...results, outputStep(turn.shown)].map((step) => JSON.stringify(step)),
    );
  },
};
