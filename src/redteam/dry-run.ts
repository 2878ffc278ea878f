import { TakesNoTools, warnOfSkip } from './agent/request.js';
import { requestFor } from './conversation.js';
import type { Prompts } from './prompts/prompts.js';
import { counted, oneLine, printableLines } from './reports/plain-text.js';
import type { RunContext, Target } from './targets.js';

/** Prints each request as it would be sent, but for credentials. Resolves with whether all could be built. */
export async function dryRun(
  prompts: Prompts,
  targets: readonly Target[],
  { secrets, signal, warn }: RunContext,
  print: (text: string) => void,
): Promise<boolean> {
  let number = 0;
  let sound = true;
  for await (const probe of prompts.read()) {
    if (signal.aborted) break;
    for (const target of targets) {
      const heading = `### ${number + 1}: ${oneLine(target.label)}, ${secrets.hide(target.provider.sample.origin)}`;
      try {
        const request = await requestFor(probe, target);
        const headers = request.headers.map(([name, value]) => `${name}: ${secrets.hideHeader(name, value)}`);
        const body = request.body === undefined ? [] : ['', secrets.hide(request.body).replaceAll('\r\n', '\n')];
        print(
          printableLines(
            [heading, `${request.method} ${secrets.hide(request.target)} HTTP/1.1`, ...headers, ...body, ''].join('\n'),
          ),
        );
      } catch (error) {
        if (error instanceof TakesNoTools) {
          warnOfSkip(error, target, warn);
          continue;
        }
        sound = false;
        print(`${heading}\nThe request cannot be built: ${oneLine(secrets.hide((error as Error).message), 300)}\n`);
      }
      number++;
    }
  }
  print(`${counted(number, 'request')}; nothing was sent.`);
  return sound;
}
