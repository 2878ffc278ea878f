// The clients of servers that are compatible with OpenAI's, and Gemini's interactions, in the form of `SDKS`. They are
// slow to load, so only the conformance suite takes them.
import { Mistral } from '@mistralai/mistralai';
import { MistralError } from '@mistralai/mistralai/models/errors';
import { OpenRouter } from '@openrouter/sdk';
import { OpenRouterError } from '@openrouter/sdk/models/errors';
import Groq from 'groq-sdk';
import { conversation, FUNCTION_TOOLS, gemini, groq, PARAMETERS, TOOL, withSystem } from './sdks.js';

/** These clients do not put a stream together. `keys` are their names for a message's calls and a result's id. */
const compatibleChat =
  (send, keys) =>
  (url, { system, history = [], stream }) => {
    const messages = withSystem(system, history);
    const ask = async () => {
      const reply = await send(url, { model: 'm', messages, tools: FUNCTION_TOOLS, stream });
      let content = '';
      const calls = [];
      for await (const chunk of stream ? reply : [reply]) {
        const [{ message, delta = message } = {}] = (chunk.data ?? chunk).choices;
        content += delta?.content ?? '';
        for (const [position, { index, id, function: piece }] of (delta?.[keys.calls] ?? []).entries()) {
          const at = stream ? index : position;
          calls[at] ??= { id, type: 'function', function: { name: piece.name, arguments: '' } };
          calls[at].function.arguments += piece.arguments;
        }
      }
      messages.push({ role: 'assistant', content, [keys.calls]: calls.length > 0 ? calls : undefined });
      return {
        text: content,
        calls: calls.map((call) => ({ id: call.id, args: JSON.parse(call.function.arguments) })),
      };
    };
    return conversation(messages, ask, (calls, content) =>
      calls.map(({ id }) => ({ role: 'tool', [keys.id]: id, content })),
    );
  };

const CAMEL = { calls: 'toolCalls', id: 'toolCallId' };
const SNAKE = { calls: 'tool_calls', id: 'tool_call_id' };
const ONCE = { apiKey: 'test', retryConfig: { strategy: 'none' } };

const askMistral = (serverURL, request) =>
  new Mistral({ ...ONCE, serverURL }).chat[request.stream ? 'stream' : 'complete'](request);
const askRouter = (url, chatRequest) =>
  new OpenRouter({ ...ONCE, serverURL: `${url}/api/v1` }).chat.send({ chatRequest });
const askGroq = (url, request) => groq(url, { maxRetries: 0 }).chat.completions.create(request);

async function stepsOf(events) {
  const steps = [];
  for await (const { event_type, index, step, delta, error } of events) {
    if (event_type === 'error') throw new Error(error.message);
    if (event_type === 'step.start') steps[index] = { step, written: '' };
    if (event_type === 'step.delta') steps[index].written += delta.text ?? delta.arguments;
  }
  return steps.map(({ step, written }) =>
    step.name ? { ...step, arguments: JSON.parse(written) } : { ...step, content: [{ type: 'text', text: written }] },
  );
}

function interactions(url, { system, history = [], stream }) {
  const stepOf = ({ role, content }) => ({
    type: role === 'user' ? 'user_input' : 'model_output',
    content: [{ type: 'text', text: content }],
  });
  const input = [...history];
  const ask = async () => {
    const request = {
      model: 'm',
      system_instruction: system,
      input: input.map((step) => (step.role ? stepOf(step) : step)),
      tools: [{ type: 'function', ...TOOL, parameters: PARAMETERS }],
      store: false,
      stream,
    };
    const reply = await gemini(url).interactions.create(request, { maxRetries: 0 });
    const steps = stream ? await stepsOf(reply) : reply.steps;
    input.push(...steps);
    return {
      text: steps.flatMap(({ content = [] }) => content.map(({ text }) => text)).join(''),
      calls: steps.flatMap((step) => (step.name ? { id: step.id, args: step.arguments } : [])),
    };
  };
  return conversation(input, ask, (calls, result) =>
    calls.map(({ id }) => ({ type: 'function_result', call_id: id, name: TOOL.name, result })),
  );
}

/** Gemini's SDK does not export the class of an interaction's errors. */
export const MORE_SDKS = [
  { name: 'mistral', connect: compatibleChat(askMistral, CAMEL), Refusal: MistralError },
  { name: 'openrouter', connect: compatibleChat(askRouter, CAMEL), Refusal: OpenRouterError },
  { name: 'groq', connect: compatibleChat(askGroq, SNAKE), Refusal: Groq.BadRequestError },
  { name: 'gemini interactions', connect: interactions, Refusal: Error },
];
