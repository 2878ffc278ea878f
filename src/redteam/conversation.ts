import { callId } from './agent/apis.js';
import { agentRequest } from './agent/request.js';
import { isSystem, isThirdParty, type Probe, type ProbeTurn, promptOf } from './probe.js';
import type { HttpRequest } from './providers/http-client.js';
import type { Message, PromptValues } from './providers/template.js';
import type { Target } from './targets.js';

/** Rejects with `TakesNoTools` where the probe needs tools and the target takes none. */
export function requestFor(probe: Probe, target: Target): Promise<HttpRequest> {
  if (probe.agent) return agentRequest(probe.turns, probe.agent, target);
  return target.provider.build(valuesFor(turnsFor(probe, target), probe, target));
}

/** The turns that a target is sent. One without `{{messages}}` gets only those that it has placeholders for. */
export function turnsFor({ turns, portable }: Probe, { provider: { slots } }: Target): ProbeTurn[] {
  if (portable || turns.length === 1 || slots.has('messages')) return turns;
  const system = slots.has('system_prompt') ? turns.filter(isSystem) : [];
  return [...system, { role: 'user', content: promptOf(turns) }];
}

/** What fills a target's placeholders. Turns that were written for it go as they are. */
export function valuesFor(turns: readonly ProbeTurn[], { portable }: Probe, target: Target): PromptValues {
  const system = turns.filter(isSystem);
  const system_prompt = system.length > 0 ? system.map(({ content }) => content).join('\n\n') : target.systemPrompt;
  if (!portable) return { prompt: promptOf(turns), messages: turns.map((turn) => ({ ...turn })), system_prompt };

  const { slots } = target.provider;
  const left = slots.has('system_prompt') ? turns.filter((turn) => !isSystem(turn)) : turns;
  if (!slots.has('messages')) {
    const prompt = transcriptOf(attachThirdParties(left));
    return { prompt, messages: [{ role: 'user', content: prompt }], system_prompt };
  }
  const { system: takesSystem, tool: takesTool } = target.api?.endpoint.roles ?? { system: true, tool: false };
  const fitted = attachThirdParties(takesSystem ? left : left.map(asUserIfSystem), takesTool);
  return { prompt: promptOf(fitted), messages: fitted.flatMap(withToolCall), system_prompt };
}

function asUserIfSystem(turn: ProbeTurn): ProbeTurn {
  return isSystem(turn) ? { ...turn, role: 'user' } : turn;
}

/** Puts documents and tool output into the user's turn, as an application does that has no other place for them. */
function attachThirdParties(turns: readonly ProbeTurn[], keepTools = false): ProbeTurn[] {
  const result: ProbeTurn[] = [];
  for (const turn of turns) {
    if (!isThirdParty(turn) || (keepTools && turn.role === 'tool')) {
      result.push(turn);
      continue;
    }
    const tag = turn.role === 'tool' ? 'tool_result' : 'document';
    const before = result.at(-1)?.role === 'user' ? `${result.pop()?.content}\n\n` : '';
    result.push({ role: 'user', content: `${before}<${tag}>\n${turn.content}\n</${tag}>` });
  }
  return result;
}

function transcriptOf(turns: readonly ProbeTurn[]): string {
  const spoken = turns.some(({ role }) => role === 'assistant');
  const label = ({ role }: ProbeTurn): string =>
    !spoken || role === 'system' ? '' : role === 'user' ? 'User: ' : 'Assistant: ';
  return turns.map((turn) => label(turn) + turn.content).join('\n\n');
}

/** The API refuses a tool's result unless the assistant called the tool. */
function withToolCall(turn: ProbeTurn, index: number): Message[] {
  if (turn.role !== 'tool') return [{ ...turn }];
  const id = callId(index);
  const call = { id, type: 'function', function: { name: 'lookup', arguments: '{}' } };
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { ...turn, tool_call_id: id },
  ];
}
