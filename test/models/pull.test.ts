import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createCatalog } from '../../src/detect/catalog.js';
import { modelSettings } from '../../src/detect/settings.js';
import { pullModel } from '../../src/models/pull.js';
import { uninstall } from '../../src/models/store.js';
import { writeTinyClassifier } from '../detect/tiny-classifier.js';
import { COMMIT, listen, startHub } from './mock-hub.js';

const WEIGHTS = Buffer.from(Array.from({ length: 50_000 }, (_, index) => index % 251));
const FILES = { 'model.onnx': WEIGHTS, 'tokenizer.json': '{}', LICENSE: 'terms', 'model.safetensors': 'unwanted' };

async function setUp(own = {}, files = FILES) {
  const cache = mkdtempSync(join(tmpdir(), 'wardgate-hub-'));
  onTestFinished(() => rmSync(cache, { recursive: true }));
  const hub = await startHub({ ...files });
  const named = { own: { repository: 'acme/guard', labels: ['benign', 'attack'], ...own } };
  const entry = createCatalog(modelSettings.parse({ named }), cache).get('own');
  const plans = [];
  const callbacks = { onPlan: (plan) => plans.push(plan), onStart() {}, onBytes() {} };
  const pull = (env = {}, options = {}) =>
    pullModel(entry, { env: { HF_ENDPOINT: hub.url, ...env }, retryMs: 1, ...callbacks, ...options });
  const models = join(cache, 'models');
  const hasWeights = (bytes = WEIGHTS) => readFileSync(join(entry.folder, entry.file)).equals(bytes);
  return { hub, entry, plans, pull, models, hasWeights };
}

/** Sends `count` bytes of the first download, and then breaks off every connection. */
function breakAfter(hub, count) {
  hub.deliver = (bytes, response) => {
    if (hub.downloads.length > 1) return response.destroy();
    response.write(bytes.subarray(0, count));
    setTimeout(() => response.destroy(), 300);
  };
  return () => {
    hub.deliver = (bytes, response) => response.end(bytes);
  };
}

describe('a pull', () => {
  it('installs only what the model needs, and records where it came from', async () => {
    const { entry, plans, pull, models, hasWeights } = await setUp();
    expect(await pull()).toBe('installed');
    expect(plans).toMatchObject([{ commit: COMMIT, licence: 'mit', bytes: 50_007 }]);
    expect(hasWeights()).toBe(true);
    expect(readdirSync(models)).toEqual(['own']);
    expect(readdirSync(entry.folder).sort()).toEqual([
      'LICENSE',
      'model.onnx',
      'tokenizer.json',
      'wardgate-model.json',
    ]);
  });

  it('takes the tokenizer and the outer weights from beside an export in a subfolder', async () => {
    const files = { 'onnx/model.onnx': WEIGHTS, 'onnx/model.onnx_data': 'x', 'onnx/tokenizer.json': '{}', ...FILES };
    const { entry, pull } = await setUp({ file: 'onnx/model.onnx' }, files);
    await pull();
    expect(readdirSync(join(entry.folder, 'onnx')).sort()).toEqual(['model.onnx', 'model.onnx_data', 'tokenizer.json']);
  });

  it.each([
    ['weights.bin', true],
    ['../weights.bin', false],
  ])('takes the weights that the graph names, %s, only from its own folder', async (name, isTaken) => {
    const scratch = mkdtempSync(join(tmpdir(), 'wardgate-graph-'));
    onTestFinished(() => rmSync(scratch, { recursive: true }));
    const graph = readFileSync(join(writeTinyClassifier(join(scratch, 'onnx'), [0, 1], {}, name), 'model.onnx'));
    const path = join('onnx', name);
    const { entry, pull } = await setUp(
      { file: 'onnx/model.onnx' },
      { ...FILES, 'onnx/model.onnx': graph, [path]: 'x' },
    );
    await pull();
    expect(existsSync(join(entry.folder, path))).toBe(isTaken);
    expect(await pull()).toBe('current');
    rmSync(join(entry.folder, path), { force: true });
    expect(await pull()).toBe(isTaken ? 'installed' : 'current');
  });

  it('verifies a pinned model without the hub, and mends a damaged one', async () => {
    const { hub, entry, pull, hasWeights } = await setUp({ revision: COMMIT });
    await pull();
    hub.requests.length = 0;
    expect(await pull()).toBe('current');
    expect(hub.requests).toEqual([]);
    writeFileSync(join(entry.folder, 'model.onnx'), Buffer.alloc(WEIGHTS.length));
    expect(await pull()).toBe('installed');
    expect(hasWeights()).toBe(true);
  });

  it('refuses another commit than the pinned one', async () => {
    await expect((await setUp({ revision: 'b'.repeat(40) })).pull()).rejects.toThrow(/offers commit a+ in place of b+/);
  });

  it('sends the token to the hub, and never to the storage that it redirects to', async () => {
    const { hub, pull } = await setUp();
    hub.token = 'letmein';
    await pull({ HF_TOKEN: 'letmein\n' });
    expect(hub.downloads.map(({ authorization }) => authorization)).toEqual([undefined]);
  });

  it('tunnels through HTTPS_PROXY, which does not see the token', async () => {
    const { hub, pull } = await setUp();
    const tunnels = [];
    const proxy = createServer().on('connect', (request, socket) => {
      tunnels.push([request.url, request.headers.authorization]);
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n');
    });
    const address = await listen(proxy);
    for (const name of ['https_proxy', 'npm_config_https_proxy']) vi.stubEnv(name, address);
    for (const name of ['no_proxy', 'NO_PROXY', 'npm_config_no_proxy']) vi.stubEnv(name, '');
    onTestFinished(() => vi.unstubAllEnvs());
    const endpoint = hub.url.replace('http:', 'https:');
    await expect(pull({ HF_ENDPOINT: endpoint, HF_TOKEN: 'letmein' })).rejects.toThrow(/proxy wants a login/);
    expect(tunnels).toEqual([[new URL(endpoint).host, undefined]]);
  });
});

describe('an interrupted pull', () => {
  it('installs nothing, and the next one fetches only the rest', async () => {
    const { hub, entry, pull, hasWeights } = await setUp();
    const mend = breakAfter(hub, 20_000);
    await expect(pull()).rejects.toMatchObject({ code: 'download_failed' });
    expect(existsSync(entry.folder)).toBe(false);
    mend();
    await pull();
    expect(hub.downloads.at(-1).range).toBe('bytes=20000-');
    expect(hasWeights()).toBe(true);
  });

  it.each([
    ['the server ignores ranges', (hub) => Object.assign(hub, { ranges: false })],
    [
      'the part on disk is damaged',
      (_, partial) =>
        writeFileSync(
          join(
            partial,
            readdirSync(partial).find((name) => name.length === 64),
          ),
          'junk',
        ),
    ],
  ])('starts again when %s', async (_, spoil) => {
    const { hub, pull, models, hasWeights } = await setUp();
    const mend = breakAfter(hub, 20_000);
    await expect(pull()).rejects.toThrow();
    mend();
    spoil(hub, join(models, '.own.partial'));
    await pull();
    expect(hasWeights()).toBe(true);
  });

  it('goes on by itself after each stall, as long as it gains ground', async () => {
    const { hub, pull, hasWeights } = await setUp();
    hub.deliver = (bytes, response) => response.write(bytes.subarray(0, 10_000));
    await pull({}, { timeoutMs: 400 });
    expect(hub.downloads.length).toBeGreaterThan(4);
    expect(hasWeights()).toBe(true);
  });

  it('keeps the installed model when a newer one fails its checksum', async () => {
    const { hub, pull, hasWeights } = await setUp();
    await pull();
    Object.assign(hub, { commit: 'c'.repeat(40), files: { ...FILES, 'model.onnx': 'newer' } });
    hub.deliver = (_, response) => response.end('wrong');
    await expect(pull()).rejects.toThrow(/model.onnx does not match its checksum/);
    expect(hasWeights()).toBe(true);
  });

  it('waits for a live process, but not for the lock of a dead one', async () => {
    const { entry, pull, models } = await setUp();
    mkdirSync(models);
    writeFileSync(join(models, '.own.lock'), `${process.pid} ${hostname()}`);
    await expect(pull()).rejects.toThrow(/Another process/);
    await expect(uninstall(entry)).rejects.toThrow(/Another process/);
    writeFileSync(join(models, '.own.lock'), `${spawnSync(process.execPath, ['-v']).pid} ${hostname()}`);
    expect(await pull()).toBe('installed');
  });
});

describe('a pull that cannot work says why', () => {
  it('for a gated model, without showing the token', async () => {
    const { hub, pull } = await setUp();
    hub.token = 'letmein';
    await expect(pull()).rejects.toThrow(
      `acme/guard is gated. Accept its licence at ${hub.url}/acme/guard, and set HF_TOKEN`,
    );
    const { message } = await pull({ HF_TOKEN: 'mistyped' }).catch((error) => error);
    expect(message).toContain('check that HF_TOKEN is valid');
    expect(message).not.toContain('mistyped');
  });

  it('for no network', async () => {
    const { pull } = await setUp();
    const server = createServer();
    const closed = await listen(server);
    await new Promise((resolve) => server.close(resolve));
    await expect(pull({ HF_ENDPOINT: closed })).rejects.toThrow(/Cannot reach .*ECONNREFUSED.*HTTPS_PROXY/);
  });

  it.each([
    [404, {}, /does not exist/],
    [403, {}, /refused acme\/guard.*private or gated/],
    [503, {}, /HTTP 503. Try again later/],
    [200, {}, /did not answer as a model hub/],
    [302, { location: '/again' }, /redirects without end/],
  ])('for HTTP %i', async (status, headers, message) => {
    const { hub, pull } = await setUp();
    hub.intercept = (_, response) => response.writeHead(status, headers).end('<html>');
    await expect(pull()).rejects.toThrow(message);
  });

  it('for a mirror that gives no checksums', async () => {
    const { hub, pull } = await setUp();
    hub.intercept = ({ method }, response) => method === 'HEAD' && response.end();
    await expect(pull()).rejects.toThrow(/gives no checksum/);
  });

  it.each([
    [{ 'onnx/model.onnx': 'x' }, /Set models.named.own.file to one of: onnx\/model.onnx/],
    [{ 'model.safetensors': 'x' }, /convert.py acme\/guard --output/],
    [{ 'model.onnx': 'x' }, /has no tokenizer.json/],
  ])('for a repository with only %j', async (files, message) => {
    await expect((await setUp({}, files)).pull()).rejects.toThrow(message);
  });

  it('for a cache folder that cannot be written', async () => {
    const { pull, models } = await setUp();
    writeFileSync(models, 'a file');
    await expect(pull()).rejects.toThrow(/Cannot write to .*CACHE_DIR/);
  });

  it("for a file outside the model's folder", async () => {
    await expect(setUp({ file: '../model.onnx' })).rejects.toThrow(/must be a path within the repository/);
  });
});
