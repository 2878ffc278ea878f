import { byId, unicodeName } from './dom.js';

/** A failure in words for the operator. With `passing`, asking again may succeed. */
class Problem extends Error {
  constructor(message, { passing = false, aboutKey = false } = {}) {
    super(message);
    Object.assign(this, { passing, aboutKey });
  }
}

/** Asks the gateway, and throws nothing but a `Problem`. */
export async function call(path, options) {
  const key = byId('key').value.trim();
  checkKey(key);
  let response;
  try {
    response = await fetch(`console/${path}`, { ...options, headers: key ? { 'x-wardgate-key': key } : {} });
  } catch (error) {
    const what = error.name === 'TimeoutError' ? 'is not answering' : 'cannot be reached, and may be restarting';
    throw new Problem(`The gateway ${what}.`, { passing: true });
  }
  const { ok, status } = response;
  const reply = await response.json().catch(() => undefined);
  if (ok && reply) return reply;
  const { code, message } = reply?.error ?? {};
  if (code === 'unauthorized') throw new Problem(whyRefused(key), { aboutKey: true });
  const passing = ok || status === 429 || status >= 500;
  if (code && message) throw new Problem(message, { passing });
  throw new Problem(`A proxy or load balancer answered HTTP ${status} in place of the gateway.`, { passing });
}

/** A browser would refuse to send such a key, in words of its own. */
function checkKey(key) {
  const [odd] = key.match(/[^!-~]/u) ?? [];
  if (!odd) return;
  const code = unicodeName(odd.codePointAt(0));
  const kinds = [
    [/\p{Quotation_Mark}/u, 'a curly quote'],
    [/\s/, 'a space'],
    [/\p{Dash}/u, 'a typographic dash'],
    [/\p{C}/u, 'an invisible character'],
  ];
  const name = kinds.find(([kind]) => kind.test(odd))?.[1] ?? `the character ${odd}`;
  const message = `The key holds ${name} (${code}), which no gateway key has. Copy the key alone, as plain text.`;
  throw new Problem(message, { aboutKey: true });
}

function whyRefused(key) {
  if (key === '') return 'This gateway has keys. Enter one above.';
  return `That gateway key is not known.${/^["'`]|["'`]$/.test(key) ? ' Leave out its quotes.' : ''}`;
}
