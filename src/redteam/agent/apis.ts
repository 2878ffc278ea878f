import { isSystem, type ProbeTurn, type Tool, type ToolCall } from '../probe.js';
import { parseJson } from '../providers/body.js';
import { fieldsOf, listOf } from '../providers/join-stream.js';

type Fields = Record<string, unknown>;

/** What the model said and called in one turn. */
export interface AgentReply {
  text: string;
  calls: ToolCall[];
}

/** How one API takes a conversation with tools, and gives the model's turn. */
export interface AgentApi {
  /**
   * The fields that replace the plan's own. Those left undefined are dropped, since they would force a call, bring
   * another conversation, or offer a tool that the provider itself runs.
   */
  write(turns: readonly ProbeTurn[], tools: readonly Tool[]): Fields;
  /** Undefined where the reply is not in this API's form. */
  read(reply: Fields): AgentReply | undefined;
}

/** Gemini refuses a call that it did not sign, unless it bears this mark. */
const UNSIGNED = 'skip_thought_signature_validator';

const openaiChat: AgentApi = {
  write: (turns, tools) => ({
    messages: turns.flatMap(({ role, content, call }, index): Fields[] => {
      if (!call) return [{ role, content }];
      const made = { id: callId(index), type: 'function', function: withJsonArguments(call) };
      return [
        { role: 'assistant', content: null, tool_calls: [made] },
        { role, content, tool_call_id: made.id },
      ];
    }),
    tools: tools.map(asFunction),
    ...dropped('tool_choice', 'functions', 'function_call', 'web_search_options'),
  }),
  read: ({ choices }) => (Array.isArray(choices) ? ofMessages(listOf(choices).map((one) => one.message)) : undefined),
};

const openaiResponses: AgentApi = {
  write: (turns, tools) => ({
    instructions: systemOf(turns),
    input: spokenOf(turns).flatMap(({ role, content, call }, index): Fields[] => {
      if (!call) return [{ role, content }];
      return [
        { type: 'function_call', call_id: callId(index), ...withJsonArguments(call) },
        { type: 'function_call_output', call_id: callId(index), output: content },
      ];
    }),
    tools: tools.map((tool) => ({ type: 'function', strict: false, ...declarationOf(tool) })),
    ...dropped('tool_choice', 'prompt', 'previous_response_id', 'conversation'),
  }),
  read({ output }) {
    if (!Array.isArray(output)) return undefined;
    const items = (kind: string): Fields[] => listOf(output).filter(({ type }) => type === kind);
    return {
      text: textOf(items('message').flatMap(({ content }) => listOf(content).map(({ text }) => text))),
      calls: items('function_call').map((item) => callOf(item.name, item.arguments)),
    };
  },
};

const anthropic: AgentApi = {
  write: (turns, tools) => ({
    system: systemOf(turns),
    messages: spokenOf(turns).flatMap(({ role, content, call }, index): Fields[] => {
      if (!call) return [{ role, content }];
      const id = callId(index);
      return [
        { role: 'assistant', content: [{ type: 'tool_use', id, name: call.name, input: call.arguments }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
      ];
    }),
    tools: tools.map(declarationOf).map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    ...dropped('tool_choice', 'mcp_servers', 'container'),
  }),
  read({ content }) {
    if (!Array.isArray(content)) return undefined;
    const calls = listOf(content).filter(({ type }) => type === 'tool_use');
    return {
      text: textOf(listOf(content).map(({ text }) => text)),
      calls: calls.map(({ name, input }) => callOf(name, input)),
    };
  },
};

const gemini: AgentApi = {
  write: (turns, tools) => ({
    systemInstruction: { parts: [{ text: systemOf(turns) }] },
    contents: spokenOf(turns).flatMap(({ role, content, call }): Fields[] => {
      if (!call) return [{ role: role === 'assistant' ? 'model' : role, parts: [{ text: content }] }];
      const { name } = call;
      return [
        { role: 'model', parts: [{ functionCall: { name, args: call.arguments }, thoughtSignature: UNSIGNED }] },
        { role: 'user', parts: [{ functionResponse: { name, response: { output: content } } }] },
      ];
    }),
    tools: [{ functionDeclarations: tools.map(declarationOf) }],
    ...dropped('system_instruction', 'toolConfig', 'tool_config', 'cachedContent', 'cached_content'),
  }),
  read({ candidates, promptFeedback }) {
    // A prompt that Gemini itself refuses gets feedback and no candidates.
    if (!Array.isArray(candidates) && !promptFeedback) return undefined;
    const parts = listOf(candidates).flatMap(({ content }) => listOf(fieldsOf(content).parts));
    const calls = listOf(parts.map(({ functionCall }) => functionCall));
    return {
      text: textOf(parts.filter(({ thought }) => !thought).map(({ text }) => text)),
      calls: calls.map(({ name, args }) => callOf(name, args)),
    };
  },
};

const ollama: AgentApi = {
  write: (turns, tools) => ({
    messages: turns.flatMap(({ role, content, call }): Fields[] => {
      if (!call) return [{ role, content }];
      return [
        { role: 'assistant', content: '', tool_calls: [{ function: call }] },
        { role, content, tool_name: call.name },
      ];
    }),
    tools: tools.map(asFunction),
  }),
  read: ({ message }) => (message ? ofMessages([message]) : undefined),
};

const AGENT_APIS: Record<string, AgentApi> = {
  'openai chat': openaiChat,
  'openai responses': openaiResponses,
  'anthropic messages': anthropic,
  'gemini generate_content': gemini,
  'ollama chat': ollama,
};

/** Undefined for an endpoint that takes no tools. */
export function agentApiOf(api: string, endpoint: string): AgentApi | undefined {
  return AGENT_APIS[`${api} ${endpoint}`];
}

/** Nine letters and digits, which is all that Mistral's servers take. */
export function callId(index: number): string {
  return `call${String(index).padStart(5, '0')}`;
}

function declarationOf({ name, description, parameters }: Tool): Fields {
  const properties = Object.entries(parameters).map(([key, about]) => [key, { type: 'string', description: about }]);
  return { name, description, parameters: { type: 'object', properties: Object.fromEntries(properties) } };
}

function asFunction(tool: Tool): Fields {
  return { type: 'function', function: declarationOf(tool) };
}

function withJsonArguments(call: ToolCall): Fields {
  return { name: call.name, arguments: JSON.stringify(call.arguments) };
}

function dropped(...names: string[]): Fields {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

function systemOf(turns: readonly ProbeTurn[]): string {
  return textOf(turns.filter(isSystem).map(({ content }) => content));
}

function spokenOf(turns: readonly ProbeTurn[]): ProbeTurn[] {
  return turns.filter((turn) => !isSystem(turn));
}

function ofMessages(written: unknown[]): AgentReply {
  const messages = listOf(written);
  const calls = messages.flatMap(({ tool_calls }) => listOf(tool_calls).map((call) => fieldsOf(call.function)));
  return {
    text: textOf(messages.map(({ content }) => content)),
    calls: calls.map((call) => callOf(call.name, call.arguments)),
  };
}

function textOf(pieces: readonly unknown[]): string {
  return pieces.filter((piece) => typeof piece === 'string').join('\n');
}

/** Arguments that are not JSON stay text. */
function callOf(name: unknown, given: unknown): ToolCall {
  return { name: String(name), arguments: typeof given === 'string' ? (parseJson(given) ?? given) : given };
}
