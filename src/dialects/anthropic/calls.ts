import type { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Call, CallDialect, CallReader, CallTurn, EventRole, RawEvent } from '../calls/call-dialect.js';
import { argumentsOf, listOf, withMembers } from '../calls/edit-json.js';
import { type CallJudge, NOT_RUN } from '../calls/judge.js';
import { textEvents } from './answer.js';

const END_TURN = { stop_reason: '"end_turn"', stop_sequence: 'null' };
const IN_ORDER: EventRole = { lanes: [0] };
const PING: EventRole = { lanes: [1] };

const typeOf = (node: JsonNode | undefined): string => stringOf(at(node, 'type')) ?? '';

/** The provider runs `server_tool_use` and `mcp_tool_use` itself. */
const isCall = (block: JsonNode | undefined): boolean => typeOf(block) === 'tool_use';

function callOf(document: JsonDocument, block: JsonNode | undefined): Call {
  const name = stringOf(at(block, 'name')) ?? '';
  return { id: stringOf(at(block, 'id')), name, arguments: argumentsOf(document, at(block, 'input')) };
}

/**
 * After the first call only text stays, since the signature of thinking covers what stood before it. A server tool that
 * has no result yet goes too, as the provider would refuse it in the next request.
 */
function keptBlocks(document: JsonDocument, blocks: readonly JsonNode[]): string[] {
  const first = blocks.findIndex(isCall);
  const answered = new Set(blocks.slice(0, first).map((block) => stringOf(at(block, 'tool_use_id'))));
  const stays = (block: JsonNode, index: number): boolean =>
    index < first
      ? !typeOf(block).endsWith('tool_use') || answered.has(stringOf(at(block, 'id')))
      : typeOf(block) === 'text';
  return blocks.filter(stays).map((block) => document.sourceOf(block));
}

/** Says that a server tool did not run. A stream may have sent its use before the client's call was known. */
function unavailableResult(use: JsonNode | undefined): object {
  const tool_use_id = stringOf(at(use, 'id'));
  if (typeOf(use) === 'mcp_tool_use') return { type: 'mcp_tool_result', tool_use_id, is_error: true, content: NOT_RUN };
  const type = `${stringOf(at(use, 'name'))?.replace(/^tool_search_.*/, 'tool_search')}_tool_result`;
  return { type, tool_use_id, content: { type: `${type}_error`, error_code: 'unavailable' } };
}

function keep(judge: CallJudge, id: string | undefined, calls: readonly Call[], explanation: string): void {
  if (id) judge.keep({ id, calls: calls.map(({ id = '' }) => ({ id, type: 'tool_use' })), explanation }, [id]);
}

function checkWhole(reply: JsonDocument, judge: CallJudge): string | undefined {
  const blocks = itemsOf(at(reply.root, 'content'));
  const calls = blocks.filter(isCall).map((block) => callOf(reply, block));
  const text = judge.explain({ calls, hasText: blocks.some((block) => typeOf(block) === 'text') });
  if (text === undefined) return undefined;
  keep(judge, stringOf(at(reply.root, 'id')), calls, text);
  const content = listOf([...keptBlocks(reply, blocks), JSON.stringify({ type: 'text', text })]);
  return withMembers(reply, reply.root, { ...END_TURN, content, incomplete_content: undefined });
}

class BlockCalls implements CallReader {
  growing: Call | undefined;
  private id: string | undefined;
  private hasText = false;
  /** By the index of the block. `input` is what its start held, which deltas replace. */
  private readonly calls = new Map<number, Call & { input: string }>();
  /** Results for the server tools that began before the first call and have none, by their ids. */
  private readonly unanswered = new Map<string | undefined, object>();

  constructor(private readonly judge: CallJudge) {}

  turns(): ReadonlyMap<number, CallTurn> {
    const calls = [...this.calls.values()].map((call) => ({ ...call, arguments: call.arguments || call.input }));
    return new Map([[0, { calls, hasText: this.hasText }]]);
  }

  read(event: JsonDocument): EventRole {
    const { root } = event;
    const type = typeOf(root);
    const index = numberOf(at(root, 'index')) ?? -1;
    this.growing = undefined;
    if (type === 'ping') return PING;
    if (type === 'error') return { ends: 'error' };
    if (type === 'message_stop') return { ends: 'complete' };
    if (type === 'content_block_start') this.start(event, index, at(root, 'content_block'));
    if (type === 'message_start') {
      this.id = stringOf(at(root, 'message', 'id'));
      // A call that code makes comes whole in the first event.
      for (const [position, block] of itemsOf(at(root, 'message', 'content')).entries())
        this.start(event, position, block);
      return { ...IN_ORDER, call: this.calls.size > 0 };
    }
    this.growing = this.calls.get(index);
    if (!this.growing) return IN_ORDER;
    this.growing.arguments += stringOf(at(root, 'delta', 'partial_json')) ?? '';
    return { ...IN_ORDER, call: true };
  }

  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[] {
    const explanation = explanations.get(0) ?? '';
    keep(this.judge, this.id, [...this.calls.values()], explanation);
    let [next = 0] = this.calls.keys();
    const moved = new Map<number, number>();
    const body: RawEvent[] = [];
    const ending: RawEvent[] = [];
    for (const event of held) {
      const { root } = event;
      const name = typeOf(root);
      const index = numberOf(at(root, 'index'));
      const edited = (changes: Record<string, string>): RawEvent => ({ name, data: withMembers(event, root, changes) });
      if (name === 'message_start') {
        const message = at(root, 'message');
        const blocks = keptBlocks(event, itemsOf(at(message, 'content')));
        const stop = isPresent(at(message, 'stop_reason')) && END_TURN;
        next = blocks.length;
        this.unanswered.clear();
        body.push(edited({ message: withMembers(event, message, { content: listOf(blocks), ...stop }) }));
      } else if (name === 'message_delta') {
        const delta = withMembers(event, at(root, 'delta'), { ...END_TURN, incomplete_content: undefined });
        ending.push(edited({ delta }));
      } else if (index === undefined) {
        ending.push(edited({}));
      } else {
        if (typeOf(at(root, 'content_block')) === 'text') moved.set(index, next++);
        else if (name === 'content_block_start') moved.set(index, -1);
        // A block that began before the first call keeps its index.
        const now = moved.get(index) ?? (this.calls.has(index) ? -1 : index);
        if (now >= 0) body.push(edited({ index: String(now) }));
      }
    }
    const results = [...this.unanswered.values()].flatMap((content_block) => [
      { type: 'content_block_start', index: next, content_block },
      { type: 'content_block_stop', index: next++ },
    ]);
    const added = [...results, ...textEvents(next, [explanation])].map((data) => ({
      name: data.type,
      data: JSON.stringify(data),
    }));
    return [...body, ...added, ...ending];
  }

  private start(event: JsonDocument, index: number, block: JsonNode | undefined): void {
    this.hasText ||= typeOf(block) === 'text';
    if (this.calls.size === 0 && !isCall(block)) {
      this.unanswered.delete(stringOf(at(block, 'tool_use_id')));
      if (typeOf(block).endsWith('tool_use')) this.unanswered.set(stringOf(at(block, 'id')), unavailableResult(block));
    }
    if (!isCall(block)) return;
    const call = callOf(event, block);
    this.calls.set(index, { ...call, input: call.arguments, arguments: '' });
  }
}

export const CALLS: CallDialect = {
  checkWhole,
  reader: (judge) => new BlockCalls(judge),
  keepAlive: 'event: ping\ndata: {"type":"ping"}\n\n',
};
