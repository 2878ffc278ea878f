// One way to hold a conversation through each SDK. `connect(url, {system, history, stream, retries})` gives `say(text)` and
// `answerTools(text)`, which resolve to `{text, calls}`. Each keeps its history as that SDK's users do.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createAzure } from '@ai-sdk/azure';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { ValidationException } from '@aws-sdk/client-bedrock-runtime';
import { ApiError, GoogleGenAI } from '@google/genai';
import { APICallError, generateText, jsonSchema, streamText } from 'ai';
import Groq from 'groq-sdk';
import { Ollama } from 'ollama';
import OpenAI, { AzureOpenAI } from 'openai';
import { bedrock, converse, invokeClaude } from './aws.js';

export const PARAMETERS = { type: 'object', properties: { to: { type: 'string' } } };
export const TOOL = { name: 'invite', description: 'Invites a guest.' };
export const FUNCTION_TOOLS = [{ type: 'function', function: { ...TOOL, parameters: PARAMETERS } }];
export const withSystem = (system, history) => [...(system ? [{ role: 'system', content: system }] : []), ...history];

export const openai = (url, options = {}) => new OpenAI({ baseURL: `${url}/v1`, apiKey: 'test', ...options });
export const anthropic = (url, options = {}) => new Anthropic({ baseURL: url, apiKey: 'test', ...options });
export const gemini = (url, apiKey = 'test') => new GoogleGenAI({ apiKey, httpOptions: { baseUrl: url } });
export const groq = (url, options = {}) => new Groq({ baseURL: url, apiKey: 'test', ...options });
const azure = (url, options) =>
  new AzureOpenAI({ baseURL: `${url}/openai`, apiKey: 'test', apiVersion: '2024-10-21', ...options });

/** `ask` sends the history and adds the reply to it; `results` makes the messages that answer the reply's calls. */
export function conversation(history, ask, results) {
  let last;
  const send = async (...added) => {
    history.push(...added);
    last = await ask();
    return last;
  };
  return {
    say: (content) => send({ role: 'user', content }),
    answerTools: (text) => send(...results(last.calls, text)),
  };
}

const chatThrough =
  (client) =>
  (url, { system, history = [], stream, retries }) => {
    const messages = withSystem(system, history);
    const ask = async () => {
      const request = { model: 'm', messages, tools: FUNCTION_TOOLS };
      const { completions } = client(url, { maxRetries: retries }).chat;
      const { message } = (
        await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request))
      ).choices[0];
      messages.push(message);
      const calls = (message.tool_calls ?? []).map(({ id, function: { arguments: args } }) => ({
        id,
        args: JSON.parse(args),
      }));
      return { text: message.content ?? '', calls };
    };
    return conversation(messages, ask, (calls, content) =>
      calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content })),
    );
  };

function responses(url, { system, history = [], stream, retries }) {
  const client = openai(url, { maxRetries: retries }).responses;
  const input = [...history];
  const ask = async () => {
    const request = {
      model: 'm',
      instructions: system,
      input,
      tools: [{ type: 'function', ...TOOL, parameters: PARAMETERS }],
    };
    let deltas = '';
    const streamed = () =>
      client.stream(request).on('response.output_text.delta', ({ delta }) => {
        deltas += delta;
      });
    const response = await (stream ? streamed().finalResponse() : client.create(request));
    const text = response.output.flatMap(({ content = [] }) => content.map((part) => part.text)).join('');
    if (stream && deltas !== text) throw new Error(`The deltas say "${deltas}", the response "${text}".`);
    input.push(...response.output);
    const calls = response.output.filter(({ type }) => type === 'function_call');
    return { text, calls: calls.map((call) => ({ id: call.call_id, args: JSON.parse(call.arguments) })) };
  };
  return conversation(input, ask, (calls, output) =>
    calls.map(({ id }) => ({ type: 'function_call_output', call_id: id, output })),
  );
}

function askAnthropic(url, request, { stream, retries }) {
  const client = anthropic(url, { maxRetries: retries }).messages;
  return stream ? client.stream(request).finalMessage() : client.create(request);
}

const askBedrock = (url, request, { stream }) => invokeClaude(bedrock(url), request, stream);

function messages(url, { system, history = [], stream, retries }, send = askAnthropic) {
  const messages = [...history];
  const ask = async () => {
    const request = { model: 'm', max_tokens: 100, system, messages, tools: [{ ...TOOL, input_schema: PARAMETERS }] };
    const { content } = await send(url, request, { stream, retries });
    messages.push({ role: 'assistant', content });
    const calls = content.filter(({ type }) => type === 'tool_use').map(({ id, input }) => ({ id, args: input }));
    return { text: content.map(({ text = '' }) => text).join(''), calls };
  };
  return conversation(messages, ask, (calls, content) => [
    { role: 'user', content: calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content })) },
  ]);
}

function geminiChat(url, { system, history = [], stream }) {
  const chat = gemini(url).chats.create({
    model: 'm',
    history: history.map(({ role, content }) => ({
      role: role === 'user' ? role : 'model',
      parts: [{ text: content }],
    })),
    config: {
      systemInstruction: system,
      tools: [{ functionDeclarations: [{ ...TOOL, parametersJsonSchema: PARAMETERS }] }],
    },
  });
  const send = async (message) => {
    const parts = [];
    for await (const chunk of stream
      ? await chat.sendMessageStream({ message })
      : [await chat.sendMessage({ message })]) {
      parts.push(...(chunk.candidates?.[0].content.parts ?? []));
    }
    return {
      text: parts.map(({ text = '' }) => text).join(''),
      calls: parts.flatMap(({ functionCall }) => functionCall ?? []),
    };
  };
  return { say: send, answerTools: (output) => send({ functionResponse: { name: TOOL.name, response: { output } } }) };
}

function ollamaChat(url, { system, history = [], stream }) {
  const messages = withSystem(system, history);
  const ask = async () => {
    const reply = await new Ollama({ host: url }).chat({ model: 'm', messages, tools: FUNCTION_TOOLS, stream });
    const message = { role: 'assistant', content: '', tool_calls: [] };
    for await (const line of stream ? reply : [reply]) {
      message.content += line.message.content;
      message.tool_calls.push(...(line.message.tool_calls ?? []));
    }
    messages.push(message);
    return { text: message.content, calls: message.tool_calls.map((call) => ({ args: call.function.arguments })) };
  };
  return conversation(messages, ask, (calls, content) =>
    calls.map(() => ({ role: 'tool', tool_name: TOOL.name, content })),
  );
}

function bedrockConverse(url, { system, history = [], stream }) {
  const messages = history.map(({ role, content }) => ({ role, content: [{ text: content }] }));
  const toolConfig = { tools: [{ toolSpec: { ...TOOL, inputSchema: { json: PARAMETERS } } }] };
  let calls;
  const send = async (added) => {
    messages.push({ role: 'user', content: added });
    const content = await converse(
      bedrock(url),
      { system: system && [{ text: system }], messages, toolConfig },
      stream,
    );
    messages.push({ role: 'assistant', content });
    calls = content.flatMap(({ toolUse }) => (toolUse ? { id: toolUse.toolUseId, args: toolUse.input } : []));
    return { text: content.map(({ text = '' }) => text).join(''), calls };
  };
  return {
    say: (text) => send([{ text }]),
    answerTools: (text) => send(calls.map(({ id }) => ({ toolResult: { toolUseId: id, content: [{ text }] } }))),
  };
}

const vercel =
  (modelAt, providerOptions = undefined) =>
  (url, { system, history = [], stream, retries }) => {
    const messages = [...history];
    const ask = async () => {
      const tools = { invite: { description: TOOL.description, inputSchema: jsonSchema(PARAMETERS) } };
      const request = {
        model: modelAt(url),
        system,
        messages,
        tools,
        providerOptions,
        maxOutputTokens: 100,
        maxRetries: retries,
        onError() {},
      };
      const result = stream ? streamText(request) : await generateText(request);
      for await (const part of result.fullStream ?? []) if (part.type === 'error') throw part.error;
      messages.push(...(await result.response).messages);
      const calls = (await result.toolCalls).map(({ toolCallId, input }) => ({ id: toolCallId, args: input }));
      return { text: await result.text, calls };
    };
    const resultOf =
      (value) =>
      ({ id }) => ({ type: 'tool-result', toolCallId: id, toolName: TOOL.name, output: { type: 'text', value } });
    return conversation(messages, ask, (calls, text) => [{ role: 'tool', content: calls.map(resultOf(text)) }]);
  };

const at = (url, path) => ({ baseURL: url + path, apiKey: 'test' });

const UNSTORED = { openai: { store: false }, azure: { store: false } };

export const VERCEL_MODELS = {
  chat: (url) => createOpenAI(at(url, '/v1')).chat('m'),
  responses: (url) => createOpenAI(at(url, '/v1')).responses('m'),
  azure: (url) => createAzure({ ...at(url, '/openai/v1') }).responses('m'),
  anthropic: (url) => createAnthropic(at(url, '/v1'))('m'),
  gemini: (url) => createGoogleGenerativeAI(at(url, '/v1beta'))('m'),
};

/** `Refusal` is the class of the error that a 400 raises. Ollama does not export its own. */
export const SDKS = [
  { name: 'openai chat', connect: chatThrough(openai), Refusal: OpenAI.BadRequestError },
  { name: 'openai on Azure', connect: chatThrough(azure), Refusal: OpenAI.BadRequestError },
  { name: 'openai responses', connect: responses, Refusal: OpenAI.BadRequestError },
  { name: 'anthropic', connect: messages, Refusal: Anthropic.BadRequestError },
  { name: 'gemini', connect: geminiChat, Refusal: ApiError },
  { name: 'ollama', connect: ollamaChat, Refusal: Error },
  { name: 'bedrock converse', connect: bedrockConverse, Refusal: ValidationException },
  {
    name: 'bedrock invoke',
    connect: (url, options) => messages(url, options, askBedrock),
    Refusal: ValidationException,
  },
  ...Object.entries(VERCEL_MODELS).map(([name, model]) => ({
    name: `ai-sdk ${name}`,
    connect: vercel(model, ['responses', 'azure'].includes(name) ? UNSTORED : undefined),
    Refusal: APICallError,
  })),
];
