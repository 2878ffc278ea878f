import { decode } from '../../../mask/text/escapes.js';
import type { Provenance } from '../provenance/provenance.js';
import type { Link, Value } from './link.js';
import { type Host, hostOf, isMail, isWebUrl, recipientsOf } from './target.js';

export type Trust = Pick<Provenance, 'trustsHost' | 'holdsUrl'>;

/** Punctuation that ends the sentence, or the markup, and not the URL. */
const TRAILING = /[\s.,;:!?*_~'"`)\]}>|\\。，、；：！？）」』”’]/;
const MOST_TRAILING = 8;
const MARKDOWN_ESCAPE = /\\(?=[/_&()])/g;

/** Decides whether a real value may stand in the URLs that are open round it. */
export class LinkRules {
  private readonly hosts = new WeakMap<Link, Host | 'trusted'>();
  private readonly inRequest = new WeakMap<Link, string>();
  private readonly mails = new WeakMap<Link, Set<Value> | 'trusted'>();

  constructor(
    private readonly trust: Trust,
    private readonly use: 'answer' | 'call',
  ) {}

  /** The link that keeps the value out, `allowed`, or undefined while that depends on text to come. */
  judge(value: Value, links: readonly Link[]): Link | 'allowed' | undefined {
    const doubtful = links.filter((link) => !this.mayReceive(link, value));
    if (doubtful.length === 0) return 'allowed';
    if (!links.every(({ complete }) => complete)) return undefined;
    const urls = links.map((link) => this.requestedUrl(link, value));
    return (
      doubtful.find((link) => {
        const index = links.indexOf(link);
        if (urls[index]) return false;
        // A URL of the request may have another inside it, or be followed by code.
        const host = this.hosts.get(link);
        const name = typeof host === 'object' ? host.name : undefined;
        return !(name && urls.slice(0, index).some((url) => url.toLowerCase().includes(name)));
      }) ?? 'allowed'
    );
  }

  private mayReceive(link: Link, value: Value): boolean {
    if (!this.hosts.has(link) && isMail(link)) return this.mayBeMailed(link, value);
    const host = this.hostOf(link);
    if (typeof host !== 'object') return host === 'trusted';
    // A host learns nothing from its own name, or from the name of its domain.
    const place = link.values.get(value);
    if (!place || !host.range || place.end < host.range.end || place.start >= host.range.end) return false;
    if (place.start <= host.range.start) return /[.:]/.test(value.real);
    return link.text[place.start - 1] === '.' && /^[\w-]+\.[\w.-]+$/.test(value.real);
  }

  private hostOf(link: Link): Host | 'trusted' | undefined {
    const known = this.hosts.get(link);
    if (known) return known;
    const isUrl = isWebUrl(link);
    const host = isUrl === false ? 'none' : isUrl && hostOf(link);
    if (!host) return undefined;
    const isTrusted = host === 'none' || (host.name !== undefined && this.trust.trustsHost(host.name, this.use));
    this.hosts.set(link, isTrusted ? 'trusted' : host);
    return isTrusted ? 'trusted' : host;
  }

  /** An address may be written to, whoever named it. Anything more goes to trusted addresses alone. */
  private mayBeMailed(link: Link, value: Value): boolean {
    if (!link.ended || link.overflowed) return false;
    let allowed = this.mails.get(link);
    if (!allowed) {
      const recipients = recipientsOf(trimmings(link.text).at(-1) as string);
      const strangers = recipients?.filter((address) => !this.trust.trustsHost(address, this.use));
      const addressed = [...link.values.keys()].filter(({ real }) => recipients?.includes(decode(real)));
      const areMasked = strangers?.every((address) => addressed.some(({ real }) => decode(real) === address));
      allowed = recipients?.length && strangers?.length === 0 ? 'trusted' : new Set(areMasked ? addressed : []);
      this.mails.set(link, allowed);
    }
    return allowed === 'trusted' || allowed.has(value);
  }

  /** The URL of the request that this link repeats, value included, or else an empty text. */
  private requestedUrl(link: Link, value: Value): string {
    let url = this.inRequest.get(link);
    if (url === undefined) {
      const holds = (one: string): boolean => {
        const unescaped = one.replaceAll('&amp;', '&').replace(MARKDOWN_ESCAPE, '');
        return this.trust.holdsUrl(one) || (unescaped !== one && this.trust.holdsUrl(unescaped));
      };
      url = (!link.overflowed && trimmings(link.text).find(holds)) || '';
      this.inRequest.set(link, url);
    }
    return url.length >= (link.values.get(value)?.end ?? Number.POSITIVE_INFINITY) ? url : '';
  }
}

/** The text, and the text without each further mark at its end. */
function trimmings(text: string): string[] {
  const all = [text];
  while (all.length <= MOST_TRAILING && TRAILING.test(text.at(-all.length) ?? '')) all.push(text.slice(0, -all.length));
  return all;
}
