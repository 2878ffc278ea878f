import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { Router } from 'express';
import { page } from '../http/pages.js';

const SWAGGER_FILES = ['swagger-ui.css', 'swagger-ui-bundle.js'];

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Wardgate guard API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
`;

/** Without `validatorUrl: null` the page would send the description's address to a public validator. */
const START =
  "SwaggerUIBundle({ url: new URL('openapi.json', document.baseURI).href, dom_id: '#docs', validatorUrl: null, tryItOutEnabled: true });\n";

export function addDocsPage(router: Router): void {
  const root = dirname(createRequire(import.meta.url).resolve('swagger-ui-dist/package.json'));
  router.get('/docs', page(PAGE));
  router.get('/docs/start.js', (_req, res) => void res.type('js').send(START));
  for (const file of SWAGGER_FILES) router.get(`/docs/${file}`, (_req, res) => res.sendFile(file, { root }));
}
