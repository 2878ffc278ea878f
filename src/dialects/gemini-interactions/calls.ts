import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, listOf, withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';
import { SSE_COMMENT } from '../openai/calls.js';
import { outputEvents, outputStep } from './answer.js';
import { typeOf } from './restore.js';
import { eventType } from './stream.js';

const IN_ORDER: EventRole = { lanes: [0] };
const UNFINISHED = new Set(['queued', 'in_progress']);

const stepsOf = (interaction: JsonNode | undefined): JsonNode[] => itemsOf(at(interaction, 'steps'));
const statusOf = (node: JsonNode | undefined): string => stringOf(at(node, 'status')) ?? '';

function callOf(document: JsonDocument, step: JsonNode | undefined): Call {
  const name = stringOf(at(step, 'name')) ?? '';
  return { id: stringOf(at(step, 'id')), name, arguments: argumentsOf(document, at(step, 'arguments')) };
}

/** The provider runs every other kind of call itself, and one whose result is among the steps is history. */
function openCalls(steps: readonly JsonNode[]): JsonNode[] {
  const answered = new Set(steps.flatMap((step) => stringOf(at(step, 'call_id')) ?? []));
  return steps.filter((step) => typeOf(step) === 'function_call' && !answered.has(stringOf(at(step, 'id')) ?? ''));
}

/** The interaction, or an update of its status, without its calls and with the explanation if one is given. */
function withoutCalls(document: JsonDocument, interaction: JsonNode | undefined, explanation?: string): string {
  const steps = stepsOf(interaction);
  const calls = new Set(openCalls(steps));
  const kept = steps.flatMap((step) => (calls.has(step) ? [] : document.sourceOf(step)));
  if (explanation !== undefined) kept.push(JSON.stringify(outputStep(explanation)));
  return withMembers(document, interaction, {
    ...(steps.length > 0 && { steps: listOf(kept) }),
    ...(statusOf(interaction) === 'requires_action' && { status: '"completed"' }),
  });
}

function keep(judge: CallJudge, id: string | undefined, calls: readonly Call[], explanation: string): void {
  if (id) judge.keep({ id, calls: calls.map(({ id = '', name }) => ({ id, type: name })), explanation }, [id]);
}

function checkWhole(reply: JsonDocument, judge: CallJudge): string | undefined {
  const { root } = reply;
  const steps = stepsOf(root);
  const calls = openCalls(steps).map((step) => callOf(reply, step));
  if (calls.length === 0) return undefined;
  // The calls of an interaction in the background are checked together, once it has finished.
  if (UNFINISHED.has(statusOf(root))) return judge.holds ? withoutCalls(reply, root) : undefined;
  if (judge.stored.fetches && !judge.holds && !at(root, 'agent') && !booleanOf(at(root, 'background')))
    return undefined;
  const explanation = judge.explain({ calls, hasText: steps.some((step) => typeOf(step) === 'model_output') });
  if (explanation === undefined) return undefined;
  keep(judge, stringOf(at(root, 'id')), calls, explanation);
  return withoutCalls(reply, root, explanation);
}

class StepCalls implements CallReader {
  growing: Call | undefined;
  private id: string | undefined;
  private hasText = false;
  private stepCount = 0;
  /** By the index of the step. `given` is what its start held, which deltas replace. */
  private readonly calls = new Map<number, Call & { given: string }>();
  /** Calls that only a snapshot of the interaction shows. */
  private unannounced: Call[] = [];

  constructor(private readonly judge: CallJudge) {}

  turns(): ReadonlyMap<number, CallTurn> {
    return new Map([[0, { calls: this.allCalls(), hasText: this.hasText }]]);
  }

  read(event: JsonDocument): EventRole {
    const { root } = event;
    const type = eventType(event);
    const index = numberOf(at(root, 'index'));
    this.growing = undefined;
    if (type === 'error') return { ends: 'error' };
    if (index === undefined) {
      const interaction = at(root, 'interaction');
      const calls = openCalls(stepsOf(interaction)).map((step) => callOf(event, step));
      const announced = new Set([...this.calls.values()].map(({ id }) => id));
      if (calls.length > 0) this.unannounced = calls.filter(({ id }) => !announced.has(id));
      this.id ??= stringOf(at(interaction, 'id') ?? at(root, 'interaction_id'));
      const call = calls.length > 0 || statusOf(interaction ?? root) === 'requires_action';
      return type === 'interaction.completed' ? { call, ends: 'complete' } : { ...IN_ORDER, call };
    }
    const step = at(root, 'step');
    this.stepCount = Math.max(this.stepCount, index + 1);
    this.hasText ||= typeOf(step) === 'model_output';
    if (typeOf(step) === 'function_call') {
      const call = callOf(event, step);
      this.calls.set(index, { ...call, given: call.arguments, arguments: '' });
    }
    this.growing = this.calls.get(index);
    if (!this.growing) return IN_ORDER;
    this.growing.arguments += argumentsOf(event, at(root, 'delta', 'arguments'));
    return { ...IN_ORDER, call: true };
  }

  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const explanation = explanations.get(0) ?? '';
    keep(this.judge, this.id, this.allCalls(), explanation);
    const gone = [...this.calls.keys()];
    const lastStep = held.findLastIndex(({ root }) => at(root, 'index'));
    const added = outputEvents(this.stepCount - gone.length, [explanation]).map((data) => ({
      name: data.event_type,
      data: JSON.stringify(data),
    }));
    const rewritten = held.map((event): RawEvent[] => {
      const { root } = event;
      const name = eventType(event);
      const index = numberOf(at(root, 'index'));
      const interaction = at(root, 'interaction');
      const edited = (changes: Record<string, string>): RawEvent[] => [
        { name, data: withMembers(event, root, changes) },
      ];
      if (index !== undefined)
        return this.calls.has(index) ? [] : edited({ index: `${index - gone.filter((one) => one < index).length}` });
      if (!interaction) return [{ name, data: withoutCalls(event, root) }];
      return edited({ interaction: withoutCalls(event, interaction, event === held.at(-1) ? explanation : undefined) });
    });
    // The interaction must have been announced before a step of it is.
    const created = held.findIndex((event) => eventType(event) === 'interaction.created');
    return rewritten.toSpliced(Math.max(lastStep, created) + 1, 0, added).flat();
  }

  private allCalls(): Call[] {
    const streamed = [...this.calls.values()].map((call) => ({ ...call, arguments: call.arguments || call.given }));
    return [...streamed, ...this.unannounced];
  }
}

export const CALLS: CallDialect = { checkWhole, reader: (judge) => new StepCalls(judge), keepAlive: SSE_COMMENT };
