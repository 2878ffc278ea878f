import { type RequestHandler, Router } from 'express';
import type { z } from 'zod';
import type { Services } from '../app/resources.js';
import { explainIssues } from '../config/explain.js';
import { formatPath } from '../config/yaml-file.js';
import { WardgateError } from '../errors.js';
import type { Intake } from '../http/intake.js';
import type { Operation } from '../http/operation.js';
import { contextOf } from '../http/request-context.js';
import { combinePolicy } from '../pipeline/policy.js';
import type { JsonDocument } from '../wire/json-document.js';
import { at, itemsOf } from '../wire/json-nodes.js';
import { addDocsPage } from './docs-page.js';
import { evaluateOperations } from './evaluate.js';
import { haskOperations } from './hask.js';
import { healthOperation } from './health.js';
import { describeApi } from './openapi.js';

const OPERATIONS = [...evaluateOperations, ...haskOperations, healthOperation];

/** The guard API, its documentation and the metrics. Other paths go on to the next middleware. */
export function guardApi(services: Services, intake: Intake): Router {
  const router = Router();
  for (const operation of OPERATIONS) {
    const method = operation.request ? 'post' : 'get';
    router
      .route(operation.paths)
      [method](handlerFor(operation, services, intake))
      .all((_req, res) => {
        res.setHeader('allow', method.toUpperCase());
        throw new WardgateError('method_not_allowed', `This path takes only ${method.toUpperCase()}.`);
      });
  }
  router.get('/openapi.json', (req, res) => {
    res.json(describeApi(OPERATIONS, req.baseUrl || '/', services.settings.access.keys.length > 0));
  });
  router.get('/metrics', async (_req, res) => {
    const { contentType, text } = await services.metrics.expose();
    res.setHeader('content-type', contentType).end(text);
  });
  addDocsPage(router);
  return router;
}

export function handlerFor(operation: Operation, services: Services, intake: Intake): RequestHandler {
  return async function handle(req, res) {
    const context = contextOf(res);
    if (!operation.open) {
      Object.assign(context.record, { api: 'guard', endpoint: operation.name });
      intake.admit(req, res);
    }
    const request =
      operation.request &&
      validate(operation.request, intake.parse(await intake.readBody(req, res)), services.settings.limits.texts);
    const policy = combinePolicy(services.settings.guard, context.caller.policy);
    res.json(await operation.run(request, { services, intake, context, policy, res }));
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
