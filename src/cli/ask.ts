import { createInterface } from 'node:readline';
import { WardgateError } from '../errors.js';

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Asks until `parse` takes the answer. It refuses one by throwing a `WardgateError`. */
export async function ask<Answer>(question: string, parse: (answer: string) => Answer): Promise<Answer> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: `${question} ` });
  try {
    terminal.prompt();
    for await (const line of terminal) {
      try {
        return parse(line.trim());
      } catch (error) {
        if (!(error instanceof WardgateError)) throw error;
        console.log(error.message);
        terminal.prompt();
      }
    }
  } finally {
    terminal.close();
  }
  throw new WardgateError('invalid_input', '\nStopped. Nothing was written.');
}

export function confirm(question: string): Promise<boolean> {
  return ask(`${question} [y/N]`, (answer) => /^y(es)?$/i.test(answer));
}

/** The items of a typed list, such as `1, 3` or `a b`. */
export function itemsOf(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

/** The command as the user runs it, for the steps that we suggest. */
export function commandName(): string {
  return process.env.npm_command === 'exec' ? 'npx wardgate' : 'wardgate';
}
