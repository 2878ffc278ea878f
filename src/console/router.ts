import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Request, type RequestHandler, type Response, Router } from 'express';
import { handlerFor } from '../http/operation.js';
import { page } from '../http/pages.js';
import { contextOf } from '../http/request-context.js';
import type { Snapshot } from '../http/snapshot.js';
import { explainDecision, listDecisions } from './decision-list.js';
import { previewOperation } from './preview.js';
import { previewIntake } from './preview-intake.js';

/** The page needs no build, so the built gateway serves it from the source folder too. */
const root = fileURLToPath(new URL('../../src/console/page/', import.meta.url));

/** The console. Its page is open, and all that the page shows needs a key where the gateway has keys. */
export function consolePages(snapshot: Snapshot): Router {
  const { recent, auditLog } = snapshot.telemetry;
  const intake = previewIntake(snapshot.settings);
  /** Tells the page that the gateway has restarted or reloaded, so that its preview may be out of date. */
  const settingsId = randomUUID();

  function tenantOf(req: Request, res: Response): string {
    const { tenant } = intake.identify(req, res);
    // Only now, so that a wrong key is logged and counted here as anywhere.
    contextOf(res).fromConsole = true;
    res.set('cache-control', 'no-store');
    return tenant;
  }
  const admit: RequestHandler = (req, res, next) => {
    tenantOf(req, res);
    intake.admit(req, res);
    next();
  };

  const router = Router();
  router.get('/', page(readFileSync(`${root}index.html`, 'utf8')));
  for (const file of readdirSync(root).filter((name) => /^[\w-]+\.(?:css|js)$/.test(name))) {
    router.get(`/console/${file}`, (_req, res) => res.sendFile(file, { root }));
  }
  router.post(previewOperation.paths, admit, handlerFor(previewOperation, { ...snapshot, intake }));
  router.get('/console/setup', (req, res) => {
    const tenant = tenantOf(req, res);
    const providers = snapshot.upstreams.map(({ label }) => label);
    res.json({ settingsId, tenant, providers, apis: recent.apisOf(tenant), quotes: auditLog !== undefined });
  });
  router.get('/console/decisions', (req, res) => {
    res.json(listDecisions(recent, tenantOf(req, res), req.query));
  });
  router.get('/console/decisions/:id', (req, res) => {
    res.json(explainDecision(recent, tenantOf(req, res), req.params.id));
  });
  return router;
}
