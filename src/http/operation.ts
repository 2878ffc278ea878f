import type { Response } from 'express';
import type { z } from 'zod';
import type { Services } from '../app/resources.js';
import type { Policy } from '../pipeline/policy.js';
import type { Intake } from './intake.js';
import type { RequestContext } from './request-context.js';

export interface Call {
  services: Services;
  intake: Intake;
  context: RequestContext;
  policy: Policy;
  res: Response;
}

/** One route of the guard API. The router and the OpenAPI description are both made from these. */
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
