import { clearList, listQuery, showList, showOlder } from './decisions.js';
import { afterPause, byId, setText } from './dom.js';
import { call } from './gateway.js';
import { renewPreview, showProviders } from './preview.js';

const POLL_MS = 2000;
/** Each try of a wrong key is a line in the gateway's log. */
const POLL_WITH_WRONG_KEY_MS = 60_000;
const PATIENCE_MS = 8000;

let running = new AbortController();
let nextPoll;
/** Several, since a balancer may send each poll to another replica. */
const knownSettings = new Set();
/** The operator has asked for something, so the list is renewed even if it is not live. */
let listIsDue = true;

function stopPolling() {
  running.abort();
  clearTimeout(nextPoll);
}

/** Asks for the settings and the list, and does so again after a while, whatever the answer. */
async function poll() {
  stopPolling();
  if (document.hidden) return;
  running = new AbortController();
  const superseded = running.signal;
  const signal = AbortSignal.any([superseded, AbortSignal.timeout(PATIENCE_MS)]);
  let wait = POLL_MS;
  try {
    const setup = await call('setup', { signal });
    showSetup(setup);
    if (listIsDue || byId('live').checked) {
      const query = listQuery();
      showList(await call(`decisions?${query}`, { signal }), query, setup);
      listIsDue = false;
    }
    setText('problem', '');
    byId('list').classList.remove('stale');
  } catch (error) {
    if (superseded.aborted) return;
    byId('list').classList.add('stale');
    // So that the preview is made again as soon as the gateway is back.
    knownSettings.clear();
    setText('problem', error.aboutKey ? error.message : `${error.message} The page keeps trying.`);
    if (error.aboutKey) {
      forgetTenant();
      wait = POLL_WITH_WRONG_KEY_MS;
    }
  }
  if (!superseded.aborted) nextPoll = setTimeout(poll, wait);
}

function showSetup(setup) {
  setText('tenant', setup.tenant && `Tenant: ${setup.tenant}`);
  showProviders(setup.providers);
  if (!knownSettings.has(setup.settingsId)) renewPreview();
  knownSettings.add(setup.settingsId);
}

function forgetTenant() {
  byId('key-field').hidden = false;
  setText('tenant', '');
  clearList();
  listIsDue = true;
}

function renewList() {
  listIsDue = true;
  poll();
}

const renewListAfterPause = afterPause(renewList);

byId('key').addEventListener('input', () => {
  stopPolling();
  forgetTenant();
  renewPreview();
  renewListAfterPause();
});
byId('key').addEventListener('keydown', ({ key }) => key === 'Enter' && renewList());
byId('filters').addEventListener('input', renewListAfterPause);
byId('filters').addEventListener('submit', (event) => {
  event.preventDefault();
  renewList();
});
byId('older').addEventListener('click', () => {
  showOlder();
  renewList();
});
document.addEventListener('visibilitychange', poll);
poll();
