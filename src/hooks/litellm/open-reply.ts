import { ARGUMENTS, type Kind, type Rule } from '../../content/shape.js';
import type { ReplyFinding } from '../../pipeline/reply/finding.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import { JsonDocument } from '../../wire/json-document.js';
import type { Message } from './message.js';

/** It is settled before the first stand-in, so every round of a stream is read the same way. */
const OPENS_JSON = /^\s*(?:\{\s*"|\[\s*["[{])/;
/** A stream that has been quiet for this long is taken to be over. */
const QUIET_MS = 1000;

export interface Round {
  texts: string[];
  /** For each text, how many code points at its end may yet change. */
  holdback: number[];
  callArguments: string[];
  findings: ReplyFinding[];
}

/**
 * Restores one reply. LiteLLM shows a stream in rounds, each with all the text so far, and nothing tells a round from
 * the last one or from a whole reply. So each is restored as if it were whole, and says what a stream must hold back.
 */
export class OpenReply {
  private isFirstRound = true;
  private remembering: NodeJS.Timeout | undefined;

  constructor(
    private readonly guard: ReplyGuard,
    /** The guard's observer adds to this. */
    private readonly findings: ReplyFinding[],
  ) {}

  async restore({ texts, toolCalls }: Message): Promise<Round> {
    const { guard } = this;
    if (guard.calls.watches) guard.calls.check(toolCalls);
    const pieces = texts.map((text) => {
      const kind: Kind = OPENS_JSON.test(text) ? 'answer' : 'text';
      const whole = this.restoreWhole(text, { kind });
      const stream = guard.open(kind);
      return { whole, stream, held: whole.slice(stream.push(text).length) };
    });
    const callArguments = toolCalls.map((call) =>
      this.restoreWhole(call.arguments, { ...ARGUMENTS, owner: 'assistant' }),
    );

    // Closing a text has the vault remember it. Done in every round, that would store a long reply thousands of times.
    const remember = (): void => {
      for (const { stream } of pieces) stream.close();
    };
    clearTimeout(this.remembering);
    if (this.isFirstRound || toolCalls.length > 0) remember();
    else this.remembering = setTimeout(remember, QUIET_MS).unref();
    this.isFirstRound = false;

    const findings = this.findings.splice(0);
    await guard.saved();
    const holdback = pieces.map(({ held }) => [...held].length);
    return { texts: pieces.map(({ whole }) => whole), holdback, callArguments, findings };
  }

  /** Only a text that the rule gives to the assistant is remembered. */
  private restoreWhole(text: string, rule: Rule): string {
    const document = new JsonDocument(JSON.stringify(text));
    this.guard.restore(document, document.root, rule);
    return JSON.parse(document.toString()) as string;
  }
}
