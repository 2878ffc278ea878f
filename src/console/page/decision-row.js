import { element } from './dom.js';
import { call } from './gateway.js';
import { reasonCard } from './reasons.js';

const COLUMNS = 9;
const PATIENCE_MS = 10_000;

/** A decision's line in the table, and the line below it that says why. */
export class DecisionRow {
  constructor(decision, hasQuotes) {
    const { time, request_id, api, endpoint, why, score, masked, status, ms } = decision;
    const cell = (className, content) => element('td', { className }, content ?? '');
    this.decision = decision;
    this.hasQuotes = hasQuotes;
    this.button = element('button', { type: 'button', ariaExpanded: 'false' }, timeOf(new Date(time)));
    this.line = element(
      'tr',
      { className: 'decision', onclick: () => this.toggle() },
      cell('', this.button),
      cell('extra', element('code', { title: request_id }, request_id.slice(0, 8))),
      cell('extra', [api, endpoint].filter(Boolean).join(' / ')),
      cell('', element('span', { className: `badge ${decision.decision}` }, decision.decision)),
      cell('why', why.join(', ')),
      ...[score?.toFixed(4), masked, status, Math.round(ms)].map((number) => cell('extra number', number)),
    );
    this.details = element('td', { colSpan: COLUMNS });
    this.detailLine = element('tr', { className: 'details' }, this.details);
  }

  get isOpen() {
    return this.button.ariaExpanded === 'true';
  }

  get isInUse() {
    return this.isOpen || this.line.contains(document.activeElement);
  }

  remove() {
    this.line.remove();
    this.detailLine.remove();
  }

  async toggle() {
    this.button.ariaExpanded = String(!this.isOpen);
    if (!this.isOpen) return this.detailLine.remove();
    this.line.after(this.detailLine);
    if (this.explained) return;
    this.details.replaceChildren(element('p', { className: 'faint' }, 'Loading…'));
    try {
      const path = `decisions/${this.decision.request_id}`;
      this.explain(await call(path, { signal: AbortSignal.timeout(PATIENCE_MS) }));
    } catch (error) {
      const message = `${error.message} Close and open the row to try again.`;
      this.details.replaceChildren(factsOf(this.decision, {}), element('p', { className: 'problem' }, message));
    }
  }

  explain({ reasons, ...scoring }) {
    this.explained = true;
    this.details.replaceChildren(...reasons.map(reasonCard), factsOf(this.decision, scoring));
    if (reasons.length === 0) this.details.prepend(element('p', {}, 'No check found anything.'));
    if (this.decision.located && !this.hasQuotes) {
      const note = 'To see flagged passages here, with their values masked, turn the audit log on (audit.path).';
      this.details.append(element('p', { className: 'faint' }, note));
    }
  }
}

function timeOf(date) {
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString() : date.toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
}

function factsOf({ request_id, api, endpoint, provider, score, masked, status, ms }, { model, threshold }) {
  const facts = {
    'Request id': request_id,
    API: [api, endpoint].filter(Boolean).join(' / '),
    Provider: provider,
    Score: model && score !== undefined ? `${score} against ${threshold}, by ${model}` : score,
    'Values masked': masked,
    Status: status,
    Took: `${ms} ms`,
  };
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  const items = known.map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value)));
  return element('dl', {}, ...items);
}
