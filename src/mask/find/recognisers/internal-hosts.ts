import { isInSourceCode } from '../code-context.js';
import { eachMatch, type Recogniser, textBefore } from '../span.js';

const PRIVATE_ENDING = /\.(?:internal|intranet|corp|lan|local(?:domain)?|home\.arpa)$/i;
/** A company's own zone under a public domain, as in db01.corp.fernhill.com. */
const PRIVATE_ZONE = /\.(?:internal|intranet|corp)\.[a-z\d-]+\.(?:com|net|org|io|co\.[a-z]{2})$/i;
const PRIVATE_LABELS = ['internal', 'intranet', 'corp', 'lan', 'local', 'home\\.arpa'];
const REST_OF_HOST = /[a-z\d-]{0,63}(?:\.[a-z\d][a-z\d-]{0,62}){0,8}/iy;
const START_OF_HOST = /(?<![a-z\d.-])(?:[a-z\d][a-z\d-]{0,62}\.){0,8}$/i;
/** The same on every network, so the model's advice depends on them. */
const WELL_KNOWN =
  /(?:^|\.)(?:(?:docker|containers|minikube|lima)\.internal|metadata\.google\.internal|localhost\.localdomain|(?:example|test)\.\w+)$|^(?:kubernetes\.default\.)?(?:svc\.)?cluster\.local$|^mac(?:book)?-(?:pro|air|mini)\.local$/i;
const PACKAGE = /^(?:com|org|net|io|java|javax|jdk|sun|android|kotlin|scala|this|self|env)\./;
const BEFORE_HOST =
  /(?:\/\/|@|\b(?:ssh|ping|dig|curl|nslookup) |(?:host(?:name)?|server|endpoint)["']?\s?[:= ]\s?["']?)$/i;

/** `threading.local` and `options.cache.internal` are code, and `db.internal` says nothing about whose it is. */
function isPrivateHost(text: string, start: number, end: number): boolean {
  const host = text.slice(start, end);
  if (!(PRIVATE_ENDING.test(host) || PRIVATE_ZONE.test(host)) || WELL_KNOWN.test(host) || PACKAGE.test(host))
    return false;
  const isNumbered = /[\d-]/.test(host);
  if (host.split('.').length < 3 && !isNumbered) return false;
  const before = textBefore(text, start, 24);
  if (BEFORE_HOST.test(before) || /^:\d\d/.test(text.slice(end, end + 3))) return true;
  if (/^[(_]/.test(text.charAt(end)) || /[_/]$/.test(before)) return false;
  if (/\.(?:corp|lan|svc)\b|\d\./i.test(host) || /[A-Z]=["']?$/.test(before)) return true;
  const isWholeString = /["']$/.test(before) && text[end] === before.at(-1);
  const isYamlValue = /[:-] $/.test(before) && /^[\r\n]?$/.test(text.charAt(end));
  return (isWholeString && isNumbered) || isYamlValue || !isInSourceCode(text, start, end);
}

/** `ownDomains` are in lower case. They and all hosts under them are masked wherever they stand. */
export function internalHosts(ownDomains: readonly string[]): Recogniser {
  const own = ownDomains.map((domain) => domain.replaceAll('.', '\\.'));
  const hint = new RegExp(
    [`\\.(?:${PRIVATE_LABELS.join('|')})`, ...own.map((domain) => `(?<![a-z\\d-])${domain}`)].join('|'),
    'gi',
  );
  const isOwn = (host: string) => ownDomains.some((domain) => host === domain || host.endsWith(`.${domain}`));
  return {
    name: 'internal-host',
    types: ['DOMAIN'],
    description: 'Host names under .internal, .corp, .local and their like, and under masking.internal_domains',
    find(text, report) {
      eachMatch(hint, text, ({ index }, hintEnd) => {
        const label = text[index] === '.' ? index + 1 : index;
        const start = label - (START_OF_HOST.exec(textBefore(text, label, 200))?.[0].length ?? 0);
        REST_OF_HOST.lastIndex = hintEnd;
        REST_OF_HOST.test(text);
        const end = REST_OF_HOST.lastIndex;
        if (isOwn(text.slice(start, end).toLowerCase())) report('DOMAIN', start, end, 1);
        else if (text[start] !== '.' && text[start - 1] !== '.' && isPrivateHost(text, start, end))
          report('DOMAIN', start, end, 0.8);
        hint.lastIndex = end;
      });
    },
  };
}
