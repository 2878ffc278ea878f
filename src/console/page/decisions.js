import { DecisionRow } from './decision-row.js';
import { byId, setOptions, setText } from './dom.js';

const PAGE = 50;
const MOST = 1000;

/** By request id. A row is made once and never moved, so it keeps its focus, its selection and its open state. */
const rows = new Map();
let limit = PAGE;
let shownFilters;

function chosenFilters() {
  const chosen = [...new FormData(byId('filters'))].map(([name, value]) => [name, value.trim()]);
  // An id is often copied with the quotes round it, from a line of the log.
  return chosen.map(([name, value]) => [name, value.replace(/^["']|["'],?$/g, '')]).filter(([, value]) => value);
}

/** What to ask the gateway for. */
export function listQuery() {
  return new URLSearchParams([...chosenFilters(), ['limit', limit]]);
}

export function showOlder() {
  limit = Math.min(MOST, limit * 2);
}

export function clearList() {
  for (const row of rows.values()) row.remove();
  rows.clear();
  limit = PAGE;
  byId('older').hidden = true;
  setText('list-note', '');
}

/** `query` is what `decisions` answers. */
export function showList(decisions, query, { apis, quotes }) {
  setOptions(byId('api'), [...new Set(['', ...apis, byId('api').value])], (api) => api || 'all');
  const filters = String(new URLSearchParams([...query].filter(([name]) => name !== 'limit')));
  const isNewSearch = filters !== shownFilters;
  shownFilters = filters;

  const listed = new Set(decisions.map(({ request_id }) => request_id));
  for (const [id, row] of rows) {
    if (listed.has(id) || (row.isInUse && !isNewSearch)) continue;
    row.remove();
    rows.delete(id);
  }
  let above;
  for (const decision of decisions) {
    if (!rows.has(decision.request_id)) {
      const row = new DecisionRow(decision, quotes);
      rows.set(decision.request_id, row);
      if (above) (above.isOpen ? above.detailLine : above.line).after(row.line);
      else byId('decisions').prepend(row.line);
    }
    above = rows.get(decision.request_id);
  }
  if (isNewSearch && query.has('id') && decisions.length === 1 && !above.isOpen) above.toggle();

  const isFull = decisions.length === Number(query.get('limit'));
  byId('older').hidden = !isFull || decisions.length === MOST;
  setText('list-note', noteOn(decisions.length, query, filters !== ''));
}

function noteOn(count, query, isFiltered) {
  if (count === MOST) return `These are the newest ${MOST}. Filter or search to reach older ones.`;
  if (count > 0) return '';
  if (!query.has('id')) return isFiltered ? 'No decision matches these filters.' : 'No requests yet.';
  return (
    'No decision matches. The request may be under way, be filtered out, be older than what is kept, or belong to ' +
    'another replica or key. Its id is in the x-wardgate-request-id header, and the log has every request.'
  );
}
