import { Router } from 'express';
import { WardgateError } from '../errors.js';
import { handlerFor } from '../http/operation.js';
import type { Snapshot } from '../http/snapshot.js';
import { addDocsPage } from './docs-page.js';
import { evaluateOperations } from './evaluate.js';
import { haskOperations } from './hask.js';
import { healthOperation } from './health.js';
import { describeApi } from './openapi.js';

const OPERATIONS = [...evaluateOperations, ...haskOperations, healthOperation];

/** The guard API, its documentation and the metrics. Other paths go on to the next middleware. */
export function guardApi(snapshot: Snapshot): Router {
  const router = Router();
  for (const operation of OPERATIONS) {
    const method = operation.request ? 'post' : 'get';
    router
      .route(operation.paths)
      [method](handlerFor(operation, snapshot))
      .all((_req, res) => {
        res.setHeader('allow', method.toUpperCase());
        throw new WardgateError('method_not_allowed', `This path takes only ${method.toUpperCase()}.`);
      });
  }
  router.get('/openapi.json', (req, res) => {
    res.json(describeApi(OPERATIONS, req.baseUrl || '/', snapshot.settings.access.keys.length > 0));
  });
  router.get('/metrics', async (_req, res) => {
    const { contentType, text } = await snapshot.telemetry.metrics.expose();
    res.setHeader('content-type', contentType).end(text);
  });
  addDocsPage(router);
  return router;
}
