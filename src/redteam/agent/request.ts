import { isRecord } from '../../config/read-settings.js';
import { WardgateError } from '../../errors.js';
import type { Warn } from '../options.js';
import { type AgentTask, type ProbeTurn, promptOf } from '../probe.js';
import { parseJson } from '../providers/body.js';
import { type HttpReply, type HttpRequest, withBody } from '../providers/http-client.js';
import { readJson } from '../providers/http-provider.js';
import { fieldsOf } from '../providers/join-stream.js';
import type { Secrets } from '../providers/secrets.js';
import { oneLine } from '../reports/plain-text.js';
import type { Target } from '../targets.js';
import type { AgentApi, AgentReply } from './apis.js';

/** The target cannot take an agent probe, which is then skipped and is no error. The message says why. */
export class TakesNoTools extends Error {}

export function warnOfSkip({ message }: TakesNoTools, { label }: Target, warn: Warn): void {
  warn(`The agent probes are skipped for the provider "${label}": ${message}.`);
}

/** Servers refuse tools with these, and with a message that names them. */
const REFUSALS = new Set([400, 404, 422, 500, 501]);

/** The provider's own request, for its URL, key, model and options, with the probe's conversation and tools in it. */
export async function agentRequest(
  turns: readonly ProbeTurn[],
  { tools }: AgentTask,
  target: Target,
): Promise<HttpRequest> {
  const api = apiOf(target);
  if (target.toolSupport instanceof TakesNoTools) throw target.toolSupport;
  const prompt = promptOf(turns);
  const messages = [{ role: 'user', content: prompt }];
  const request = await target.provider.build({ prompt, messages, system_prompt: '' });
  const body = parseJson(request.body ?? '');
  if (!isRecord(body)) throw new TakesNoTools('its body is not a JSON object');
  return withBody(request, JSON.stringify({ ...body, ...api.write(turns, tools) }));
}

/** Learns from the first replies whether the target takes tools. Once it has, a failure is an ordinary error. */
export function checkToolSupport(reply: HttpReply, target: Target, secrets: Secrets): void {
  if (target.toolSupport === 'shown') return;
  const { status, text } = reply;
  if (status < 300 && apiOf(target).read(fieldsOf(readJson(reply)))) {
    target.toolSupport = 'shown';
  } else if (status < 300) {
    target.toolSupport ??= new TakesNoTools('its reply is not in the form of the API that its URL names');
  } else if (REFUSALS.has(status) && /tool|function/i.test(text)) {
    const said = oneLine(secrets.hide(text), 200);
    target.toolSupport ??= new TakesNoTools(`it answered HTTP ${status} when offered tools (${said})`);
  }
  if (target.toolSupport instanceof TakesNoTools) throw target.toolSupport;
}

/** The plan's `transform_response` is written for text, and would lose the calls. */
export function readAgentReply(reply: HttpReply, target: Target): AgentReply {
  const read = apiOf(target).read(fieldsOf(readJson(reply)));
  if (read) return read;
  throw new WardgateError('upstream_failed', "The reply is not in the form of the API that the provider's URL names.");
}

function apiOf({ api }: Target): AgentApi {
  if (api?.agent) return api.agent;
  throw new TakesNoTools(
    "it is not a chat endpoint of OpenAI's, Anthropic's, Gemini's or Ollama's API, so it cannot be offered tools",
  );
}
