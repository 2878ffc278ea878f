import ipaddr from 'ipaddr.js';
import { eachMatch, type Recogniser, type ReportSpan, textBefore } from '../span.js';

const IPV4 = /(?<![A-Za-z\d]|\d\.)\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}(?![A-Za-z\d]|\.\d)/g;
const IPV6 =
  /(?<![A-Za-z\d])[\da-f]{3,4}:(?:[\da-f]{0,4}:){1,6}(?:[\da-f]{1,4}|:|(?<=::))(?![A-Za-z\d]|:[\da-f:]{6}|\.\d)/gi;
const MAC =
  /(?<![\w-]|\b[\da-f]{2}:)(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}|[\da-f]{4}\.[\da-f]{4}\.[\da-f]{4})(?![\w]|[:.-][\da-f]{2})/gi;
/** Far quicker to rule out than the whole pattern. */
const MAC_FRAGMENT = /[:-][\da-f]{2}[:-][\da-f]{2}[:-]|\.[\da-f]{4}\./i;

/** Public resolvers, the cloud metadata address and the usual placeholders: changing one changes the advice. */
const WELL_KNOWN = new Set(
  `8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 149.112.112.112 208.67.222.222 208.67.220.220 169.254.169.254
  2001:4860:4860::8888 2001:4860:4860::8844 2606:4700:4700::1111 2606:4700:4700::1001 fe80::1 fd00:ec2::254
  10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 169.254.0.0/16 198.18.0.0/15 fc00::/7 fd00::/8 fe80::/10
  fe80::/64 2000::/3`.split(/\s+/),
);
const VERSION_CUE =
  /(?:(?:version|\bver|\bv|release|build|firmware|section|clause|chapter|paragraph|\bsec|\boid|§)s?[\s"'=:._-]{0,6}(?:is |to )?|[=~><!]=|[\^~]|(?<![\w/.])[A-Za-z][\w-]*\/|#section-)$/i;
const NETWORK_CUE =
  /\b(?:ip|ips|ipv4|addr|address|host|server|ping|ssh|dns|gateway|client|from|connect\w*|block\w*)\b|_ip|ip_|\/\/$|@$/i;

function reportAddress(text: string, start: number, end: number, confidence: number, report: ReportSpan): void {
  const host = text.slice(start, end).toLowerCase();
  const suffix = /^\/\d{1,3}(?![\w]|\.\d)/.exec(text.slice(end, end + 6))?.[0] ?? '';
  if (WELL_KNOWN.has(host) || WELL_KNOWN.has(host + suffix)) return;
  // A network's length is part of its value, since the stand-in has to be a network of that length too.
  report('IP_ADDRESS', start, isNetwork(host, suffix) ? end + suffix.length : end, confidence);
}

function isNetwork(host: string, suffix: string): boolean {
  if (!suffix || !ipaddr.isValidCIDR(host + suffix)) return false;
  const family = host.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
  const length = Number(suffix.slice(1));
  if (length <= (family === ipaddr.IPv6 ? 16 : 8) || length === (family === ipaddr.IPv6 ? 128 : 32)) return false;
  return family.networkAddressFromCIDR(host + suffix).toString() === family.parse(host).toString();
}

export const ipAddresses: Recogniser = {
  name: 'ip-address',
  types: ['IP_ADDRESS'],
  description: 'IPv4 and IPv6 addresses and networks, but not loopback, netmasks, public resolvers or versions',
  numeric: true,
  find(text, report) {
    eachMatch(IPV4, text, ({ 0: value, index }, end) => {
      const octets = value.split('.').map(Number);
      const first = octets[0] as number;
      if (octets.some((octet) => octet > 255) || first === 0 || first === 127 || first === 255) return;
      if (/^22[4-9]\.0\.0\.|^\d+\.0\.0\.0$/.test(value)) return;
      const before = textBefore(text, index, 40);
      const isPrivate = /^(?:10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)/.test(value);
      // After a slash or an equals sign, numbers too large for a version are an address: Java logs host/10.1.2.3.
      const isLogged = /[/=]$/.test(before) && (isPrivate || (first > 30 && /\b[a-z]+\/$/.test(before)));
      if (VERSION_CUE.test(before) && !isLogged) return;
      const mayBeVersion = !isPrivate && (octets.every((octet) => octet < 20) || /(?:^|\.)0\d/.test(value));
      reportAddress(text, index, end, mayBeVersion && !NETWORK_CUE.test(before) ? 0.3 : 0.95, report);
    });
    if (!/::|:\w{1,4}:\w{1,4}:/.test(text)) return;
    eachMatch(IPV6, text, ({ 0: value, index }, end) => {
      if (
        !ipaddr.IPv6.isValid(value) ||
        !/\d/.test(value) ||
        /(?:^|\W)[\da-f]{0,4}::$/i.test(textBefore(text, index, 7))
      )
        return;
      const groups = value.split(':').filter(Boolean).length;
      const assigned = /^(?:[23][\da-f]{3}|f[cd][\da-f]{2}|fe80):/i.test(value);
      if (assigned ? groups >= 2 : groups >= 5) reportAddress(text, index, end, 0.95, report);
    });
  },
};

export const macAddresses: Recogniser = {
  name: 'mac-address',
  types: ['MAC_ADDRESS'],
  description: 'Hardware addresses, with colons, hyphens or dots',
  find(text, report) {
    if (!MAC_FRAGMENT.test(text)) return;
    eachMatch(MAC, text, ({ 0: value, index }, end) => {
      if (/^(?:[0:.-]+|[f:.-]+)$/i.test(value)) return;
      const sure = /[a-f:]/i.test(value) || /mac|hw|ether|bssid/i.test(textBefore(text, index, 30));
      report('MAC_ADDRESS', index, end, sure ? 0.9 : 0.2);
    });
  },
};
