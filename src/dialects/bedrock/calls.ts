import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, listOf, withMembers } from '../calls/edit-json.js';
import type { CallJudge } from '../calls/judge.js';
import { isFault, textEvents } from './converse-stream.js';

const END_TURN = { stopReason: '"end_turn"' };

/** The provider runs a `server_tool_use` itself. */
function callIn(document: JsonDocument, block: JsonNode | undefined): Call | undefined {
  const call = at(block, 'toolUse');
  if (!call || stringOf(at(call, 'type')) === 'server_tool_use') return undefined;
  return { name: stringOf(at(call, 'name')) ?? '', arguments: argumentsOf(document, at(call, 'input')) };
}

/** After the first call only text stays, since the signature of reasoning covers what stood before it. */
function checkWhole(reply: JsonDocument, judge: CallJudge): string | undefined {
  const output = at(reply.root, 'output');
  const message = at(output, 'message');
  const blocks = itemsOf(at(message, 'content'));
  const calls = blocks.flatMap((block) => callIn(reply, block) ?? []);
  const text = judge.explain({ calls, hasText: blocks.some((block) => at(block, 'text')) });
  if (text === undefined) return undefined;
  const first = blocks.findIndex((block) => callIn(reply, block));
  const kept = blocks.filter((block, index) => index < first || at(block, 'text'));
  const content = listOf([...kept.map((block) => reply.sourceOf(block)), JSON.stringify({ text })]);
  const rewritten = withMembers(reply, output, { message: withMembers(reply, message, { content }) });
  return withMembers(reply, reply.root, { ...END_TURN, output: rewritten });
}

function blockIndexOf(event: JsonNode): number | undefined {
  const part = at(event, 'contentBlockDelta') ?? at(event, 'contentBlockStart') ?? at(event, 'contentBlockStop');
  return part && (numberOf(at(part, 'contentBlockIndex')) ?? 0);
}

class ConverseCalls implements CallReader {
  growing: Call | undefined;
  private hasText = false;
  /** By the index of the block. */
  private readonly calls = new Map<number, Call>();

  turns(): ReadonlyMap<number, CallTurn> {
    return new Map([[0, { calls: [...this.calls.values()], hasText: this.hasText }]]);
  }

  read(event: JsonDocument): EventRole {
    const { root } = event;
    const index = blockIndexOf(root) ?? -1;
    const started = callIn(event, at(root, 'contentBlockStart', 'start'));
    if (started) this.calls.set(index, started);
    this.growing = this.calls.get(index);
    if (isFault(root)) return { ends: 'error' };
    if (at(root, 'messageStop')) return { ends: 'complete' };
    const delta = at(root, 'contentBlockDelta', 'delta');
    this.hasText ||= Boolean(stringOf(at(delta, 'text')));
    if (this.growing) this.growing.arguments += stringOf(at(delta, 'toolUse', 'input')) ?? '';
    return { call: this.growing !== undefined };
  }

  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const [first = 0] = this.calls.keys();
    const earlier: string[] = [];
    const ending: string[] = [];
    let laterText = '';
    for (const event of held) {
      const { root, source } = event;
      const index = blockIndexOf(root);
      const stop = at(root, 'messageStop');
      if (stop) ending.push(withMembers(event, root, { messageStop: withMembers(event, stop, END_TURN) }));
      else if (index === undefined) ending.push(source);
      else if (index < first) earlier.push(source);
      else laterText += stringOf(at(root, 'contentBlockDelta', 'delta', 'text')) ?? '';
    }
    const added = textEvents(first, [laterText + (explanations.get(0) ?? '')]).map((data) => JSON.stringify(data));
    return [...earlier, ...added, ...ending].map((data) => ({ data }));
  }
}

export const CONVERSE_CALLS: CallDialect = { checkWhole, reader: () => new ConverseCalls() };
