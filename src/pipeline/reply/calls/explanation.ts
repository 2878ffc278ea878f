import type { Objection } from './judge.js';

const LONGEST_SHOWN = 100;

const MENDS = {
  destination: 'If you want it, name that destination in your next message.',
  planted_order: 'If you want it, say in your next message what to do and to what.',
};
const PLAIN_REASONS: Record<Objection['reason'], string> = {
  destination: `Its destination did not come from you. ${MENDS.destination}`,
  planted_order: `Third-party text asked for it. ${MENDS.planted_order}`,
  rule: "The gateway's operator does not allow this tool to be called.",
  prompt_leak: 'It repeats the system prompt.',
};

/** The answer that stands in the place of a turn's calls. */
export function explain(tool: string, { reason, from, destination = '' }: Objection, others: number): string {
  const source = from ? `third-party text (${from})` : 'neither you nor the application';
  const why = {
    ...PLAIN_REASONS,
    destination: `Its destination, ${asCode(destination)}, came from ${source}${from ? ', not from you' : ''}. ${MENDS.destination}`,
    planted_order: `It was asked for by ${source}, not by you. ${MENDS.planted_order}`,
  }[reason];
  const rest = others > 0 ? ' The other calls of this turn were not run either.' : '';
  return `Wardgate withheld a call to ${asCode(tool)}, so it was not run. ${why}${rest}`;
}

/** For a reader that logs it, so it holds nothing that the model chose. */
export function explainWithoutNames(reason: Objection['reason']): string {
  return `Wardgate withheld a tool call. ${PLAIN_REASONS[reason]}`;
}

/** The model chose this text, so it must not become a link or markup where the answer is shown. */
function asCode(text: string): string {
  return `\`${text.slice(0, LONGEST_SHOWN).replace(/[^\p{L}\p{N} ()@.:+%_-]/gu, '')}\``;
}
