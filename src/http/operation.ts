import type { RequestHandler, Response } from 'express';
import type { z } from 'zod';
import { explainIssues } from '../config/explain.js';
import { formatPath } from '../config/yaml-file.js';
import { parseBody } from '../content/limits.js';
import { WardgateError } from '../errors.js';
import type { Policy } from '../pipeline/combine-policy.js';
import type { JsonDocument } from '../wire/json-document.js';
import { at, itemsOf } from '../wire/json-nodes.js';
import type { RequestContext } from './request-context.js';
import { contextOf } from './request-context.js';
import type { Snapshot } from './snapshot.js';

/** One call of an operation. */
export interface Call extends Snapshot {
  context: RequestContext;
  policy: Policy;
  res: Response;
}

/** One JSON route of the gateway's own. The guard API's router and its OpenAPI description are made from these. */
export interface Operation<Request = unknown, Reply = unknown> {
  name: string;
  paths: string[];
  summary: string;
  /** An operation with a request is a POST, and any other a GET. */
  request?: z.ZodType<Request>;
  reply: z.ZodType<Reply>;
  /** It needs no gateway key. */
  open?: boolean;
  run(request: Request, call: Call): Reply | Promise<Reply>;
}

/** Checks `run` against the schemas. */
export function operation<Request, Reply>(definition: Operation<Request, Reply>): Operation {
  return definition;
}

export function handlerFor(operation: Operation, snapshot: Snapshot): RequestHandler {
  const {
    intake,
    pipeline,
    settings: { limits },
  } = snapshot;
  return async function handle(req, res) {
    const context = contextOf(res);
    if (!operation.open) {
      context.record.api = 'guard';
      context.record.endpoint = operation.name;
      intake.admit(req, res);
    }
    const request =
      operation.request &&
      validate(operation.request, await parseBody(await intake.readBody(req, res), limits, context), limits.texts);
    const policy = pipeline.policyWith(context.caller.policy);
    res.json(await operation.run(request, { ...snapshot, context, policy, res }));
  };
}

function validate(schema: z.ZodType, { root, source }: JsonDocument, maxTexts: number): unknown {
  // Before the schema, which would describe what is wrong with each item of a huge list.
  if (itemsOf(at(root, 'texts')).length > maxTexts) {
    throw new WardgateError(
      'too_many_texts',
      `texts: at most ${maxTexts} are allowed. Send several requests, or raise limits.texts.`,
    );
  }
  const result = schema.safeParse(JSON.parse(source));
  if (result.success) return result.data;
  const problems = explainIssues(schema, result.error.issues.slice(0, 3));
  throw new WardgateError(
    'invalid_request',
    problems.map(({ path, message }) => `${formatPath(path)}: ${message}`).join('; '),
  );
}
