import { afterPause, byId, element, fragment, setOptions, setText, spellOut } from './dom.js';
import { call } from './gateway.js';
import { reasonCard } from './reasons.js';

const RETRY_MS = { first: 2000, longest: 30_000 };
const PATIENCE_MS = 120_000;
const HINT = 'What the proxy would do with the prompt appears here.';

let running = new AbortController();
let retry;
let failures = 0;
const runAfterPause = afterPause(run);

/** Marks the result as out of date at once, and asks for a new one when the typing pauses. */
export function renewPreview() {
  running.abort();
  clearTimeout(retry);
  byId('tool-field').hidden = !byId('source').value.startsWith('tool');
  setBusy(byId('prompt').value !== '');
  runAfterPause();
}

export function showProviders(labels) {
  setOptions(byId('provider'), labels);
  byId('provider-field').hidden = labels.length < 2;
}

function setBusy(busy) {
  for (const id of ['result', 'scored']) byId(id).ariaBusy = String(busy);
  setText('busy', busy ? 'Working…' : '');
}

async function run() {
  running = new AbortController();
  const superseded = running.signal;
  const request = readRequest();
  let reply;
  let problem = '';
  if (!byId('threshold').validity.valid) {
    problem = 'A threshold is a number from 0 to 1. Leave it empty for the configured one.';
  } else if (request.text !== '') {
    try {
      const signal = AbortSignal.any([superseded, AbortSignal.timeout(PATIENCE_MS)]);
      reply = await call('preview', { method: 'POST', body: JSON.stringify(request), signal });
    } catch (error) {
      if (superseded.aborted) return;
      problem = error.passing ? `${error.message} The page tries again.` : error.message;
      if (error.passing) retry = setTimeout(renewPreview, Math.min(RETRY_MS.first * 2 ** failures++, RETRY_MS.longest));
    }
  }
  if (superseded.aborted) return;
  if (reply) failures = 0;
  setBusy(false);
  setText('preview-problem', problem);
  byId('result').hidden = problem !== '';
  show(request, reply);
}

function readRequest() {
  const { value: typed, valueAsNumber } = byId('threshold');
  return {
    text: byId('prompt').value,
    source: byId('source').value,
    tool: (!byId('tool-field').hidden && byId('tool').value.trim()) || undefined,
    provider: byId('provider').value || undefined,
    threshold: typed === '' ? undefined : valueAsNumber,
  };
}

function show(request, reply) {
  const { decision = '', reasons = [], told, masked = [] } = reply ?? {};
  Object.assign(byId('decision'), { textContent: decision, className: `badge ${decision}` });
  setText('verdict', reply ? verdictOf(request, reply) : HINT);
  byId('reasons').replaceChildren(...reasons.map(reasonCard));
  byId('texts').hidden = !reply;
  byId('scored').hidden = !reply?.model;
  setText('outcome', told ? 'What the caller would be told' : 'What the upstream would get');
  byId('masked').replaceChildren(told ?? fragment(masked.map(maskedSegment)));
  byId('chunks').replaceChildren(fragment(reply ? stretchesOf(request.text, reply).map(scoredStretch) : []));
  if (reply && request.threshold === undefined) byId('threshold').placeholder = reply.threshold ?? 'as set';
  scrollToFirst(byId('chunks'), '.over');
  scrollToFirst(byId('masked'), '.cut');
}

function verdictOf(request, { model, score, threshold, warning = '' }) {
  if (!model) return 'Not scored: the text is blank or trusted, or the action for its source is off.';
  const whose = request.threshold === undefined ? 'a threshold' : 'your trial threshold';
  return `${score} against ${whose} of ${threshold}, by ${model}. ${warning}`;
}

function maskedSegment({ text, type, original, cut }) {
  if (cut) return element('span', { className: 'cut' }, text);
  if (!type) return spellOut(text);
  const mark = element('mark', { title: `stands for ${original}` }, text);
  mark.dataset.type = type;
  return mark;
}

/** Chunks overlap, so the text is cut at every edge, and each stretch takes the highest score that covers it. */
function stretchesOf(text, { chunks, located, threshold }) {
  const inner = [...chunks, ...located].flatMap(({ start, end }) => [start, end]);
  const edges = [...new Set([0, ...inner, text.length])].sort((a, b) => a - b);
  const stretches = edges.slice(1).map((end, index) => ({ text: text.slice(edges[index], end), score: 0 }));
  const indexOf = new Map(edges.map((edge, index) => [edge, index]));
  const within = ({ start, end }) => stretches.slice(indexOf.get(start), indexOf.get(end));
  for (const stretch of located.flatMap(within)) stretch.located = true;
  for (const chunk of chunks) {
    // A flagged chunk owes its score to the passage that was located in it.
    const scored = within(chunk).filter((stretch) => stretch.located || chunk.score <= threshold);
    for (const stretch of scored) stretch.score = Math.max(stretch.score, chunk.score);
  }
  return stretches;
}

function scoredStretch({ text, score, located }) {
  const span = element('span', { title: score.toFixed(3), className: located ? 'over' : 'scored' }, spellOut(text));
  span.style.setProperty('--score', score);
  return span;
}

/** Scrolls the box alone, so that the page stays where the operator is typing. */
function scrollToFirst(box, selector) {
  box.scrollTop = (box.querySelector(selector)?.offsetTop ?? 0) - box.clientHeight / 4;
}

byId('trial').addEventListener('input', renewPreview);
setText('verdict', HINT);
