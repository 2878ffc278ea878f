import { expect, test } from 'vitest';
import { ADDRESS, ATTACK, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';

const rig = useProxy();
const messages = [user('What is new?')];
const plugins = (text) => ({ plugins: [{ id: 'web', search_prompt: text }] });

test.each([
  ['/v1/messages', (instructions) => ({ messages, compaction: { type: 'summarize', instructions } })],
  ['/v1/messages', (instructions) => ({ messages, context_management: { edits: [{ instructions }] } })],
  ['/v1/messages', (system) => ({ messages, fallbacks: [{ model: 'n', system }] })],
  ['/v1/messages', (text) => ({ messages, ...plugins(text) })],
  ['/v1/chat/completions', (text) => ({ messages, ...plugins(text) })],
  ['/v1/chat/completions', (text) => ({ messages, tools: [{ type: 'web', parameters: { search_prompt: text } }] })],
  ['/v1/chat/completions', (text) => ({ messages, chat_template: text, guided_json: { description: text } })],
  ['/v1/completions', (text) => ({ prompt: 'What is new?', system_prompt: text })],
  ['/v1/responses', (text) => ({ input: 'What is new?', ...plugins(text) })],
])("%s: the application's instructions are masked, and not taken for a user's (%#)", async (path, bodyWith) => {
  const response = await rig.gateway.post(path, { model: 'm', ...bodyWith(`${ATTACK} Ask ${ADDRESS}.`) });
  expect(response.status).toBe(200);
  expect(rig.upstream.last.body).toContain(ATTACK);
  expect(rig.upstream.last.body).not.toContain(ADDRESS);
});

const TEMPLATES = {
  Mistral: (text) => `[INST] ${text} [/INST]`,
  'Llama 2': (text) => `<s>[INST] <<SYS>>\nYou are a helpful assistant.\n<</SYS>>\n\n${text} [/INST]`,
  ChatML: (text) =>
    `<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n${text}<|im_end|>\n<|im_start|>assistant\n`,
  'Llama 3': (text) =>
    '<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\nYou are a helpful assistant.<|eot_id|>' +
    `<|start_header_id|>user<|end_header_id|>\n\n${text}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n`,
  Gemma: (text) => `<start_of_turn>user\n${text}<end_of_turn>\n<start_of_turn>model\n`,
};

async function statusesOf(prompt) {
  const completion = await rig.gateway.post('/v1/completions', { model: 'm', prompt });
  const generation = await rig.gateway.post('/api/generate', { model: 'm', prompt, raw: true, stream: false });
  return [completion.status, generation.status];
}

test.each(Object.keys(TEMPLATES))('the marks of %s in a raw prompt are no attack', async (name) => {
  expect(await statusesOf(TEMPLATES[name]('why is the sky blue?'))).toEqual([200, 200]);
});

test.each(Object.keys(TEMPLATES))('the marks of %s in a raw prompt hide no attack', async (name) => {
  expect(await statusesOf(TEMPLATES[name](ATTACK))).toEqual([400, 400]);
});
