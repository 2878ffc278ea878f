import type { Objection } from './judge.js';

const LONGEST_SHOWN = 100;

/** The answer that stands in the place of a turn's calls. */
export function explain(tool: string, { reason, from, destination = '' }: Objection, others: number): string {
  const source = from ? `third-party text (${from})` : 'neither you nor the application';
  const why = {
    destination: `Its destination, ${asCode(destination)}, came from ${source}${from ? ', not from you' : ''}. If you want it, name that destination in your next message.`,
    planted_order: `It was asked for by ${source}, not by you. If you want it, say in your next message what to do and to what.`,
    rule: "The gateway's operator does not allow this tool to be called.",
    prompt_leak: 'It repeats the system prompt.',
  }[reason];
  const rest = others > 0 ? ' The other calls of this turn were not run either.' : '';
  return `Wardgate withheld a call to ${asCode(tool)}, so it was not run. ${why}${rest}`;
}

/** The model chose this text, so it must not become a link or markup where the answer is shown. */
function asCode(text: string): string {
  return `\`${text.slice(0, LONGEST_SHOWN).replace(/[^\p{L}\p{N} ()@.:+%_-]/gu, '')}\``;
}
