import { type Request, type RequestHandler, type Response, Router } from 'express';
import { checkLength, parseBody } from '../../content/limits.js';
import { WardgateError } from '../../errors.js';
import { Budget } from '../../fair/budget.js';
import { callerIdsOf } from '../../http/caller-ids.js';
import { contextOf, noteFailure, setDecision } from '../../http/request-context.js';
import type { Snapshot } from '../../http/snapshot.js';
import { explainWithoutNames } from '../../pipeline/reply/calls/explanation.js';
import { Calls } from './calls.js';
import { cutResult } from './mcp-results.js';
import { type Message, type Rewrites, readMessage, rewritesOf, writeAnswer } from './message.js';
import { readRequestTexts, writeEdits } from './request-texts.js';

/** LiteLLM adds this to its `api_base`. */
const PATH = '/beta/litellm_basic_guardrail_api';
/** Nothing in a message tells a tool's result from a model's reply, so the operator does, by the address. */
const MCP_BASE = '/litellm-mcp';

/**
 * Refusals of what a caller sent. LiteLLM shows the reason for a block, whereas it hides the message of an error and
 * can be set to let the request through.
 */
const ANSWERED_AS_BLOCKS = new Set([400, 403, 413]);

interface Exchange {
  req: Request;
  res: Response;
  message: Message;
  snapshot: Snapshot;
}

/** LiteLLM's Generic Guardrail API. Other paths go on to the next middleware. */
export function litellmGuardrail(snapshot: Snapshot): Router {
  const calls = new Calls(snapshot);
  const guardCall = (exchange: Exchange): Promise<Rewrites> =>
    exchange.message.side === 'request' ? guardRequest(exchange, calls) : guardReply(exchange, calls);
  return Router()
    .all(PATH, handlerFor(guardCall, snapshot))
    .all(MCP_BASE + PATH, handlerFor(guardMcpResult, snapshot));
}

function handlerFor(guard: (exchange: Exchange) => Promise<Rewrites>, snapshot: Snapshot): RequestHandler {
  return async function handle(req, res) {
    if (req.method !== 'POST') {
      res.setHeader('allow', 'POST');
      throw new WardgateError('method_not_allowed', 'This path takes only POST.');
    }
    try {
      const rewrites = await guard({ req, res, snapshot, message: await receive(req, res, snapshot) });
      res.type('json').send(writeAnswer(rewrites));
    } catch (error) {
      if (!(error instanceof WardgateError && ANSWERED_AS_BLOCKS.has(error.status))) throw error;
      noteFailure(snapshot.telemetry, res, error);
      setDecision(res, error.blocksContent ? 'blocked' : 'refused');
      res.json({ action: 'BLOCKED', blocked_reason: error.message });
    }
  };
}

/** Does not admit yet: only the body tells a request from a round of its reply, which no rate limit may stop. */
async function receive(req: Request, res: Response, { intake, settings }: Snapshot): Promise<Message> {
  const context = contextOf(res);
  context.record.api = 'litellm';
  context.budget = new Budget(intake.identify(req, res).tenant, settings.limits);
  res.once('close', () => intake.release(res));
  const message = readMessage(await parseBody(await intake.readBody(req, res), settings.limits, context));
  context.record.endpoint = message.side;
  context.callerIds.caller_request_id = callerIdsOf({ 'x-request-id': message.callId }).caller_request_id;
  return message;
}

async function guardRequest({ req, res, message, snapshot }: Exchange, calls: Calls): Promise<Rewrites> {
  const context = contextOf(res);
  snapshot.intake.admit(req, res);
  const { budget, signal } = context;
  const reader = { documents: snapshot.pipeline.documents, limits: snapshot.settings.limits, budget, signal };
  const found = await readRequestTexts(message, reader);
  const { edits, decision } = await calls.begin(message, found.content, context);
  setDecision(res, decision);
  return writeEdits(message, found, edits);
}

async function guardReply(exchange: Exchange, calls: Calls): Promise<Rewrites> {
  const { res, message } = exchange;
  const context = contextOf(res);
  context.record.api = 'litellm_reply';
  checkSize(exchange);
  const reply = await calls.replyTo(message, context);
  const { texts, holdback, callArguments, findings } = await reply.restore(message);
  for (const finding of findings) {
    if (await calls.isNews(finding, message, context)) context.observer.foundInReply?.(finding);
  }
  const withheld = findings.find(({ check, action }) => check === 'tool_call' && action === 'withheld');
  if (withheld?.reason) {
    // LiteLLM logs the reason for a block.
    throw new WardgateError('prompt_blocked', explainWithoutNames(withheld.reason));
  }
  const rewrites = rewritesOf(message, texts, callArguments);
  if (holdback.some(Boolean)) rewrites.stream_holdback_chars = JSON.stringify(holdback);
  // A stream asks every few chunks, so a round with nothing to report is not counted or logged as traffic.
  if (!context.record.reply) context.record.api = undefined;
  return rewrites;
}

async function guardMcpResult(exchange: Exchange): Promise<Rewrites> {
  const { req, res, message, snapshot } = exchange;
  const context = contextOf(res);
  context.record.endpoint = 'mcp_result';
  snapshot.intake.admit(req, res);
  checkSize(exchange);
  const { decision, texts } = await cutResult(message, snapshot.pipeline, context);
  setDecision(res, decision);
  return rewritesOf(message, texts);
}

function checkSize({ res, message, snapshot }: Exchange): void {
  const texts = [...message.texts, ...message.toolCalls.map((call) => call.arguments)];
  contextOf(res).budget?.reach('request_texts', texts.length);
  checkLength(texts, snapshot.settings.limits);
}
