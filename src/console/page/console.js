// Text reaches the page only through textContent and attributes, so none of it is ever markup.
const TYPING_PAUSE_MS = 250;
const POLL_MS = 2000;

const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The text that was last scored, with its chunks. */
let scored;
let thresholdMoved = false;
let previewing = new AbortController();
let typing;

async function call(path, options = {}) {
  const key = byId('key').value.trim();
  const response = await fetch(path, { ...options, headers: key ? { 'x-wardgate-key': key } : {} });
  if (response.status === 401) {
    byId('key-field').hidden = false;
    throw new Error(key ? 'That gateway key is not known.' : 'Enter a gateway key above.');
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

function showProblem(message) {
  Object.assign(byId('problem'), { textContent: message, hidden: message === '' });
}

/** Chunks overlap, so the text is cut at every edge, and each stretch takes the highest score that covers it. */
function stretchesOf({ text, chunks, located, threshold }) {
  const inner = [...chunks, ...located].flatMap(({ start, end }) => [start, end]);
  const edges = [...new Set([0, ...inner, text.length])].sort((a, b) => a - b);
  const stretches = edges.slice(1).map((end, index) => ({ text: text.slice(edges[index], end), score: 0 }));
  const indexOf = new Map(edges.map((edge, index) => [edge, index]));
  for (const { start, end, score } of chunks) {
    for (const stretch of stretches.slice(indexOf.get(start), indexOf.get(end)))
      stretch.score = Math.max(stretch.score, score);
  }
  // A flagged chunk owes its score to the passage that was located in it.
  const attack = new Set(located.flatMap(({ start, end }) => stretches.slice(indexOf.get(start), indexOf.get(end))));
  return stretches.map((one) => (one.score > threshold && !attack.has(one) ? { ...one, score: 0 } : one));
}

function showScores() {
  const threshold = byId('threshold').valueAsNumber;
  byId('threshold-value').textContent = threshold.toFixed(2);
  const spans = (scored ? stretchesOf(scored) : []).map(({ text, score }) => {
    const span = element('span', {
      textContent: text,
      title: score.toFixed(3),
      className: score > threshold ? 'over' : '',
    });
    span.style.setProperty('--score', score);
    return span;
  });
  byId('chunks').replaceChildren(...spans);
  const highest = scored?.chunks.reduce((max, { score }) => Math.max(max, score), 0);
  const verdict = highest > threshold ? 'flagged' : 'allowed';
  const textContent = scored?.model ? `${verdict}: ${highest.toFixed(3)} by ${scored.model}` : '';
  Object.assign(byId('verdict'), { textContent, className: verdict });
}

function showMasked(segments) {
  const nodes = segments.map(({ text, type, original }) => {
    if (!type) return text;
    const mark = element('mark', { textContent: text, title: `stands for ${original}` });
    mark.dataset.type = type;
    return mark;
  });
  byId('masked').replaceChildren(...nodes);
}

/** The proxy's own decision, under the configured policy. The slider does not move it. */
function showDecision({ decision = '', reason, masked = [] } = {}) {
  byId('outcome').textContent = reason ? 'What the caller would be told' : 'What the upstream would get';
  Object.assign(byId('decision'), { textContent: decision, className: decision });
  showMasked(reason ? [{ text: reason }] : masked);
}

function showProviders(labels) {
  const chosen = byId('provider').value;
  const options = labels.map((label) =>
    element('option', { textContent: label, value: label, selected: label === chosen }),
  );
  byId('provider').replaceChildren(...options);
  byId('provider-field').hidden = labels.length < 2;
}

async function preview() {
  previewing.abort();
  previewing = new AbortController();
  const { signal } = previewing;
  const text = byId('prompt').value;
  const body = JSON.stringify({ text, source: byId('source').value, provider: byId('provider').value || undefined });
  let reply;
  try {
    reply = text === '' ? undefined : await call('console/preview', { method: 'POST', body, signal });
    showProblem('');
  } catch (error) {
    if (signal.aborted) return;
    showProblem(error.message);
  }
  scored = reply && { text, ...reply };
  if (reply) showProviders(reply.providers);
  if (reply?.model && !thresholdMoved) byId('threshold').value = reply.threshold;
  showScores();
  showDecision(reply);
}

function rowOf({ time, api, endpoint, decision, error, category, score, masked, status, ms, request_id, reply = [] }) {
  const inReply = new Set(reply.map(({ check, action }) => `${check} ${action}`));
  const reason = [category && category !== 'benign' ? category : error, ...inReply].filter(Boolean).join(', ');
  const cells = [
    new Date(time).toLocaleTimeString(),
    api,
    endpoint,
    decision,
    reason,
    score?.toFixed(3),
    masked,
    status,
    ms,
  ];
  const row = element('tr', { title: request_id });
  row.append(
    ...cells.map((cell) => element('td', { textContent: cell ?? '', className: cell === decision ? decision : '' })),
  );
  return row;
}

/** A wrong key is tried once, so that an open page does not fill the log with refusals. */
let refusedKey;

async function showDecisions() {
  const key = byId('key').value;
  if (document.hidden || key === refusedKey) return;
  try {
    byId('decisions').replaceChildren(...(await call('console/decisions')).map(rowOf));
  } catch (error) {
    if (!(error instanceof TypeError)) refusedKey = key;
    byId('decisions').replaceChildren();
    showProblem(error.message);
  }
}

for (const id of ['prompt', 'source', 'provider', 'key']) {
  byId(id).addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(() => preview().then(showDecisions), TYPING_PAUSE_MS);
  });
}
byId('threshold').addEventListener('input', () => {
  thresholdMoved = true;
  showScores();
});
setInterval(showDecisions, POLL_MS);
showDecisions();
