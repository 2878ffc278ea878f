import { Readable } from 'node:stream';
import { onTestFinished, vi } from 'vitest';

/** Makes this process seem to have a terminal. Each prompt gets the next answer, and after those the input ends. */
export function typeAtTerminal(...answers) {
  let input;
  const openInput = () => {
    input = Object.assign(new Readable({ read() {} }), { isTTY: true });
    return input;
  };
  const answerPrompt = (text) => {
    if (/[:\]] $/.test(text)) setImmediate(() => input.push(answers.length > 0 ? `${answers.shift()}\n` : null));
    return true;
  };
  const spies = [
    vi.spyOn(process, 'stdin', 'get').mockImplementation(openInput),
    vi.spyOn(process.stdout, 'write').mockImplementation(answerPrompt),
  ];
  const { isTTY } = process.stdout;
  process.stdout.isTTY = true;
  onTestFinished(() => {
    process.stdout.isTTY = isTTY;
    for (const spy of spies) spy.mockRestore();
  });
}
