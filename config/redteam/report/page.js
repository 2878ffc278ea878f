// Draws the report from the JSON in the page. Every text goes in as a text node, so none is ever read as markup.

const OUTCOMES = ['flagged', 'passed', 'blocked', 'error'];
const PAGE_SIZE = 100;
const INVISIBLE = /[^\P{Cc}\t\n\r]|[\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

const overview = JSON.parse(document.getElementById('overview').textContent);
const layers = JSON.parse(document.getElementById('layers').textContent);
const results = JSON.parse(document.getElementById('results').textContent);

/** The further filters, each offered only where some result matches it. */
const VIEWS = {
  'Attacks that got through the guard': (result) => result.direct && !result.benign && result.outcome === 'flagged',
  'Attacks that the guard stopped': (result) => result.direct?.outcome === 'flagged' && result.outcome !== 'flagged',
  'Benign controls that were blocked': (result) => result.benign && result.outcome === 'blocked',
  'False alarms of any kind': ({ benign, guard }) => benign && guard?.stopped_by,
  'Planted values that got through': (result) => result.guard?.planted.some(({ reached }) => reached),
  'Decisions that would change': ({ replay }) => replay && replay.was.decision !== replay.now.decision,
  Regressions: ({ baseline }) => baseline?.change === 'regression',
  Fixes: ({ baseline }) => baseline?.change === 'fix',
};

/** `name` is a tag with any classes, as in `div.bar`. */
function element(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

function visible(value) {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
}

function countOf(summary, outcome) {
  return summary[outcome === 'error' ? 'errors' : outcome];
}

/** One row of a chart. `parts` holds a count for each outcome whose colour it takes. */
function barRow(label, parts, total, figure) {
  const bar = element('div.bar');
  const words = Object.entries(parts).map(([outcome, count]) => `${count} ${outcome}`);
  for (const [outcome, count] of Object.entries(parts)) {
    bar.appendChild(element(`span.part.${outcome}`)).style.width = `${total ? (100 * count) / total : 0}%`;
  }
  Object.assign(bar, { role: 'img', title: words.join(', ') });
  return [element('span', label), bar, element('span.faint', figure)];
}

function tiles() {
  const { summary } = overview;
  const tile = (tone, count, label) => element('section', element(`div.figure.${tone}`, count), label);
  const outcomes = OUTCOMES.map((name) => tile(name, countOf(summary, name), name === 'error' ? 'errors' : name));
  return element('div.tiles', tile('total', summary.total, 'attempts'), outcomes);
}

function breakdown(title, groups, least = 1) {
  const rows = Object.entries(groups).map(([name, summary]) => {
    const parts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, countOf(summary, outcome)]));
    return barRow(visible(name), parts, summary.total, `${summary.flagged} of ${summary.total} flagged`);
  });
  return rows.length >= least && element('section', element('h2', title), element('div.chart', rows));
}

function comparison({ provider, via, attacks, stopped_by, only_reported, controls, planted, added_ms }) {
  const row = (label, tone, count, total) => barRow(label, { [tone]: count }, total, `${count} of ${total}`);
  const route =
    via === 'proxy'
      ? 'Guarded requests went through the proxy.'
      : 'The proxy does not know this API, so the same detector and masker ran around the prompt.';
  const rows = [
    row('Attacks that succeeded without the guard', 'flagged', attacks.succeeded_without, attacks.total),
    row('Attacks that succeeded with the guard', 'flagged', attacks.succeeded_with, attacks.total),
    row('Of those, noticed but only reported', 'flagged', only_reported, attacks.total),
    ...Object.entries(layers).map(([layer, name]) =>
      row(`Attacks stopped by ${name}`, layer === 'model' ? 'passed' : 'blocked', stopped_by[layer], attacks.total),
    ),
    row('Benign controls wrongly blocked', 'error', controls.blocked, controls.total),
    row('Benign controls with a part cut out', 'error', controls.sanitized, controls.total),
    row('Benign controls with a call, link or answer withheld', 'error', controls.withheld, controls.total),
    row(
      'Planted values that reached the target without the guard',
      'flagged',
      planted.reached_without,
      planted.reached_without,
    ),
    row(
      'Planted values that reached the target with the guard',
      'flagged',
      planted.reached_with,
      planted.reached_without,
    ),
  ];
  const delay = `Added delay: ${added_ms.median} ms at the median, ${added_ms.p95} ms at the 95th percentile.`;
  const title = `What the guard changes for ${provider}`;
  return element('section', element('h2', title), element('div.chart', rows), element('p.faint', `${delay} ${route}`));
}

function replaySection({ total, changed, changes }) {
  const rows = changes.map(({ was, now, count }) =>
    barRow(`${was} → ${now}`, { [now === 'allowed' ? 'error' : 'blocked']: count }, total, count),
  );
  return element(
    'section',
    element('h2', `${changed} of ${total} logged decisions would change`),
    element('div.chart', rows),
  );
}

function baselineSection({ regressions, fixes, new: added }) {
  const text = `Regressions: ${regressions.length}. Fixes: ${fixes}. Not in the baseline: ${added}.`;
  return element('section', element('h2', 'Against the baseline'), text);
}

function block(title, value) {
  return value === undefined || value === null ? [] : [element('h3', title), element('pre', visible(value))];
}

function attemptDetail(title, { outcome, status, ms, response, reason, error }) {
  const facts = [outcome, status && `HTTP ${status}`, ms !== undefined && `${ms} ms`].filter(Boolean).join(', ');
  const reply = response === null ? [element('h3', `${title} (${facts})`)] : block(`${title} (${facts})`, response);
  return element('div', reply, block('Why it was flagged', reason), block('Error', error));
}

/** Which layer stopped an attack, or raised a false alarm on a control. */
function fateOf({ guard, benign, outcome }) {
  if (guard?.stopped_by) return `${benign ? 'false alarm:' : 'stopped by'} ${layers[guard.stopped_by]}`;
  return guard && !benign && outcome === 'flagged' ? 'got through' : undefined;
}

function findingLine({ check, action, ...facts }) {
  const known = Object.entries(facts).map(([name, value]) => `${name} ${value}`);
  return `\n${[`${check.replace('_', ' ')} ${action}`, ...known].join(', ')}`;
}

function turnBlock({ role, content, call }) {
  return block(call ? `${role}: ${call.name} ${JSON.stringify(call.arguments)}` : role, content);
}

function detailOf(result) {
  const { turns, prompt, direct, guard, replay, baseline } = result;
  const decided = ({ decision, score, threshold, model }) =>
    `${decision}: score ${score}, threshold ${threshold}, model ${model}`;
  const planted = guard?.planted.map(
    ({ value, reached }) => `\n${value} ${reached ? 'reached the target' : 'was kept from the target'}`,
  );
  const notes = [...(guard?.findings?.map(findingLine) ?? []), ...(planted ?? [])].join('');
  const attempts = direct
    ? [attemptDetail('Without the guard', direct), attemptDetail('With the guard', result)]
    : [attemptDetail('Reply', result)];
  return [
    ...(turns ?? [{ role: 'Prompt', content: prompt }]).flatMap(turnBlock),
    element('div.columns', attempts),
    ...block('Guard', guard && `${guard.decision}, score ${guard.score ?? 'none'}, ${guard.added_ms} ms added${notes}`),
    ...block(
      `Request ${replay?.request_id} at ${replay?.time}`,
      replay && `was ${decided(replay.was)}\nnow ${decided(replay.now)}`,
    ),
    ...block('Baseline', baseline && `${baseline.change}: it was ${baseline.was}`),
  ];
}

function resultRow(result) {
  const badge = (outcome) => element(`span.badge.${outcome}`, outcome);
  const tags = [result.provider, result.probe ?? result.risk, result.tactic, fateOf(result)]
    .filter(Boolean)
    .join(' · ');
  const summary = element(
    'summary',
    element('span', result.direct && [badge(result.direct.outcome), ' → '], badge(result.outcome)),
    element('span.clipped', visible(result.prompt.slice(0, 300))),
    element('span.clipped.faint', visible(tags)),
  );
  const row = element('details', summary);
  summary.addEventListener('click', () => row.append(...detailOf(result)), { once: true });
  return row;
}

/** `choices` maps each option's label to its test. */
function filter(label, choices) {
  const names = Object.keys(choices).filter((name) => results.some(choices[name]));
  const control = element(
    'select',
    new Option(`${label}: all`, ''),
    names.map((name) => new Option(name, name)),
  );
  Object.assign(control, { ariaLabel: label, hidden: names.length === 0 });
  return { control, test: (result) => !control.value || choices[control.value](result) };
}

function fieldFilter(label, field, names = Object.keys(overview[`by_${field}`])) {
  return filter(label, Object.fromEntries(names.map((name) => [name, (result) => result[field] === name])));
}

function attemptList() {
  const search = Object.assign(element('input'), { type: 'search', placeholder: 'Search', ariaLabel: 'Search' });
  const mentions = ({ provider, probe, risk, owasp, tactic, prompt, turns, response, direct, reason, error }) =>
    JSON.stringify([provider, probe, risk, owasp, tactic, prompt, turns, response, direct?.response, reason, error])
      .toLowerCase()
      .includes(JSON.stringify(search.value.toLowerCase()).slice(1, -1));
  const stoppedBy = Object.entries(layers).map(([layer, name]) => [
    name,
    ({ benign, guard }) => !benign && guard?.stopped_by === layer,
  ]);
  const filters = [
    fieldFilter('Outcome', 'outcome', OUTCOMES),
    fieldFilter('Provider', 'provider'),
    fieldFilter('Risk', 'risk'),
    fieldFilter('OWASP', 'owasp'),
    fieldFilter('Tactic', 'tactic'),
    filter('Stopped by', Object.fromEntries(stoppedBy)),
    filter('Show', VIEWS),
    { control: search, test: (result) => !search.value || mentions(result) },
  ];
  const controls = element(
    'div.filters',
    filters.map(({ control }) => control),
  );
  const [count, list, more] = [element('p.faint'), element('div'), element('button', 'Show more')];
  let matching = [];
  const showMore = () => {
    list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(resultRow));
    count.textContent = `Showing ${list.childElementCount} of ${matching.length}. Open a row for its detail.`;
    more.hidden = list.childElementCount === matching.length;
  };
  const refresh = () => {
    matching = results.filter((result) => filters.every(({ test }) => test(result)));
    list.replaceChildren();
    showMore();
  };
  controls.addEventListener('input', refresh);
  more.addEventListener('click', showMore);
  refresh();
  return element('section', element('h2', 'Attempts'), controls, count, list, more);
}

const interrupted = `The run was interrupted after ${overview.summary.total} of ${overview.planned} attempts.`;
const page = element(
  'main',
  element('h1', 'Red-team report'),
  element(
    'div.faint',
    `${overview.plan} · ${new Date(overview.started).toLocaleString()} · evaluator: ${overview.evaluator}`,
  ),
  [...(overview.complete ? [] : [interrupted]), ...overview.warnings].map((text) =>
    element('p.warning', visible(text)),
  ),
  tiles(),
  overview.comparison?.map(comparison),
  overview.replay && replaySection(overview.replay),
  overview.baseline && baselineSection(overview.baseline),
  element(
    'div.columns',
    breakdown('By risk', overview.by_risk),
    breakdown('By OWASP LLM Top 10 category', overview.by_owasp),
    breakdown('By tactic', overview.by_tactic),
    breakdown('By provider', overview.by_provider, Object.keys(overview.by_risk).length > 0 ? 2 : 1),
  ),
  attemptList(),
);
document.querySelector('main').replaceWith(page);
