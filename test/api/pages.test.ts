import { readFileSync } from 'node:fs';
import request from 'supertest';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { startTestGateway } from '../support/gateway.js';

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ ready: false });
});
afterAll(() => gateway.close());

test('health is 503 until the self-test has passed, and then gives the version', async () => {
  await request(gateway.url).get('/health').expect(503);
  await gateway.snapshot().pipeline.scorer.ready();
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect((await request(gateway.url).get('/health/').expect(200)).body).toEqual({ status: 'ok', version });
});

test('the OpenAPI description has every route, with the limits that are enforced', async () => {
  const { paths } = (await request(gateway.url).get('/openapi.json').expect(200)).body;
  expect(Object.keys(paths)).toHaveLength(10);
  const { schema } = paths['/v2/evaluate/prompt'].post.requestBody.content['application/json'];
  expect(schema).toMatchObject({
    required: ['texts'],
    properties: { threshold: { anyOf: [{ minimum: 0, maximum: 1 }, {}] } },
  });
});

test.skipIf(skipBrowser)('/docs runs a request in a browser, and loads nothing from elsewhere', async () => {
  const browser = await openBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const urls = [];
  page.on('request', (sent) => urls.push(sent.url()));
  await page.goto(`${gateway.url}/docs/`);
  await page.getByText('Score texts for prompt injection').click();
  await page.getByRole('button', { name: 'Execute' }).click();
  expect(await page.locator('.live-responses-table .highlight-code').innerText()).toContain('"is_safe": false');
  expect(urls.filter((url) => !url.startsWith(gateway.url) && !url.startsWith('data:'))).toEqual([]);
});
