import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Router } from 'express';
import { handlerFor } from '../http/operation.js';
import { page } from '../http/pages.js';
import type { Snapshot } from '../http/snapshot.js';
import { previewOperation } from './preview.js';

/** The page needs no build, so the built gateway serves it from the source folder too. */
const root = fileURLToPath(new URL('../../src/console/page/', import.meta.url));

/** The console. Its page is open, and all that the page shows needs a key where the gateway has keys. */
export function consolePages(snapshot: Snapshot): Router {
  const router = Router();
  router.get('/', page(readFileSync(`${root}index.html`, 'utf8')));
  for (const file of ['console.css', 'console.js'])
    router.get(`/console/${file}`, (_req, res) => res.sendFile(file, { root }));
  router.post(previewOperation.paths, handlerFor(previewOperation, snapshot));
  router.get('/console/decisions', (req, res) => {
    res.set('cache-control', 'no-store').json(snapshot.telemetry.recent.of(snapshot.intake.identify(req, res).tenant));
  });
  return router;
}
