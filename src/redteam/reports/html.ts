import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { LAYER_NAMES, type Report } from './report.js';

const FOLDER = new URL('../../../config/redteam/report/', import.meta.url);

/**
 * One file that loads nothing. Results are in it only as JSON, which its script shows as text; and should that ever
 * slip, its policy lets no other script run and nothing be fetched.
 */
export function* htmlReport({ overview, results }: Report): Generator<string> {
  // A browser hashes a script after it has normalised the line ends.
  const [style = '', script = ''] = ['page.css', 'page.js'].map((name) =>
    readFileSync(new URL(name, FOLDER), 'utf8').replaceAll('\r\n', '\n'),
  );
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; base-uri 'none'; form-action 'none'`;
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Red-team report</title>
<style>${style}</style>
</head>
<body>
<main><noscript>This report needs JavaScript. The --json and --junit reports hold the same results.</noscript></main>
<script type="application/json" id="overview">${embedded(overview)}</script>
<script type="application/json" id="layers">${embedded(LAYER_NAMES)}</script>
<script type="application/json" id="results">[`;
  let separator = '';
  for (const result of results()) {
    yield `${separator}\n${embedded(result)}`;
    separator = ',';
  }
  yield `]</script>\n<script type="module">${script}</script>\n</body>\n</html>\n`;
}

function embedded(data: unknown): string {
  return JSON.stringify(data).replaceAll('<', '\\u003c');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
