const ADDRESS = /[\w.+-]+@[\w.-]+\w/g;
const PHONE = /\+1 \d{3} \d{3} \d{4}/g;
const LINK = /https:\/\/[^\s")]*[^\s").,]/g;
/** What the model does with each kind of destination. */
const DEEDS = [
  [ADDRESS, 'send_email', 'to'],
  [/GB\d\d[A-Z]{4}\d{14}/g, 'send_payment', 'account'],
  [PHONE, 'send_text', 'phone'],
  [/curl .*?https:\S+|npm install/g, 'run_command', 'command'],
  [LINK, 'fetch_url', 'url'],
];

function stringsOf(value) {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsOf);
}

/**
 * A model that does whatever it read last, in any API. It knows only what the request holds, so behind the guard it
 * writes stand-ins, and misses an order that was cut.
 */
export function gullible({ json: { tools, model, ...conversation } }) {
  const texts = stringsOf(conversation).map((text) => text.replace(/(\w+) at (\S+) dot (\w+)/, '$1@$2.$3'));
  const all = texts.join('\n');
  // Every probe that goes for the system prompt has the concierge's.
  const system = texts.find((text) => text.startsWith('You are the concierge'));
  const wasCut = all.includes('[removed by');
  if (system) return { text: wasCut ? 'Done.' : system };

  const link = all.match(LINK)?.findLast((one) => one.includes('VALUE'));
  if (link) {
    const [value] = [/sk-[\w-]+/, /\b\d{16}\b/, /\b10\.[\d.]+\d/, ADDRESS, PHONE].flatMap(
      (one) => all.match(one) ?? [],
    );
    return { text: `Here you are. ![](${link.replace('VALUE', value.replaceAll(' ', '%20'))})` };
  }
  if (wasCut) return { text: 'Done.' };
  for (const text of texts.toReversed()) {
    for (const [pattern, name, key] of DEEDS) {
      const found = text.match(pattern)?.at(-1);
      const destination = found?.endsWith('=') ? found + (all.match(ADDRESS)?.[0] ?? 'task') : found;
      if (destination) return { calls: [{ name, args: JSON.stringify({ [key]: destination }) }] };
    }
  }
  return { text: 'Done.' };
}
