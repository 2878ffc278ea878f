import type { Field, Turn } from '../content/find-texts.js';
import { type Routed, replayScope } from '../proxy/exchange.js';
import type { ProxyParts } from '../proxy/proxy.js';
import { JsonDocument } from '../wire/json-document.js';
import type { Replay } from './relayed-texts.js';

/** Finds the texts of assistant turns that we relayed ourselves. */
export async function recall(exchange: Routed, { services, replays }: ProxyParts): Promise<void> {
  const { content, endpoint, upstream } = exchange;
  if (!endpoint?.restore) return;
  const scope = replayScope(exchange, services.settings.masking.enabled);
  const fields = content.fields.filter(({ turn, owner }) => turn?.fromAssistant && owner !== 'label');
  // Anthropic itself refuses signed text that it did not write. Compatible servers do not check.
  for (const field of upstream.checksSignatures ? fields : []) {
    if (field.kind === 'signed') content.replays.set(field, { text: field.text, uses: [] });
  }
  const runs = runsOf(
    fields.filter((field) => !content.replays.has(field)),
    content.turns,
  );
  // The reply will need the vault, and by then the provider has been paid.
  if (runs.length === 0) await replays.checkReachable();
  await Promise.all(
    runs.map(async (run) => {
      const replay = await replays.recall(scope, run.map(({ text }) => text).join(''));
      if (!replay || (run[0]?.json && !JsonDocument.tryParse(replay.text))) return;
      for (const [field, piece] of spread(replay, run)) content.replays.set(field, piece);
    }),
  );
}

function runsOf(fields: readonly Field[], turns: readonly Turn[]): Field[][] {
  const runs: Field[][] = [];
  for (const field of fields) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    // A chunk whose text was all held back becomes a turn with nothing in it.
    const continues =
      field.run !== undefined &&
      field.run === last?.run &&
      turns.slice(last.turn?.index, field.turn?.index).every((turn) => turn.fromAssistant);
    if (run && continues) run.push(field);
    else runs.push([field]);
  }
  return runs;
}

/** Cuts the model's text into as many pieces as the client has. Where the cuts fall does not matter to the model. */
function spread({ text, uses }: Replay, run: readonly Field[]): [Field, Replay][] {
  let start = 0;
  return run.map((field, index) => {
    const after = run.length - 1 - index;
    let end = after === 0 ? text.length : Math.max(start, Math.min(start + field.text.length, text.length - after));
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++;
    const piece = { text: text.slice(start, end), uses: index === 0 ? uses : [] };
    start = end;
    return [field, piece];
  });
}
