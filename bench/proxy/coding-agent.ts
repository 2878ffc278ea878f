import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beside } from './processes.js';
import { passage, seeded } from './prose.js';
import type { Task } from './workloads.js';

const INSTRUCTIONS = 28_000;
/** With their schemas, these make 32 KB. */
const TOOLS = { count: 40, description: 500, parameter: 70 };
const FILE = 8000;
const TURNS = 12;
const SOURCE_FOLDERS = ['zod/src', 'openai/src'];

let sourceLines: string[] | undefined;
let opening: { system: object; tools: object[] } | undefined;

function readSourceLines(): string[] {
  return SOURCE_FOLDERS.map((name) => beside(`../../node_modules/${name}`)).flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts') && !/test|locale/.test(name))
      .sort()
      .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n')),
  );
}

/** Real source code from a random place, with line numbers, as agents' tools show it. */
function sourceFile(random: () => number): string {
  sourceLines ??= readSourceLines();
  const first = Math.floor(random() * sourceLines.length);
  let text = '';
  for (let line = 1; text.length < FILE; line++)
    text += `${line}\t${sourceLines[(first + line) % sourceLines.length]}\n`;
  return text;
}

function writeOpening(prose: readonly string[]): NonNullable<typeof opening> {
  const random = seeded(1);
  const parameter = () => ({ type: 'string', description: passage(prose, random, TOOLS.parameter) });
  const tools = Array.from({ length: TOOLS.count }, (_, index) => ({
    type: 'function',
    function: {
      name: ['read_file', 'run_command'][index] ?? `tool_${index}`,
      description: passage(prose, random, TOOLS.description),
      parameters: { type: 'object', properties: { path: parameter(), command: parameter() } },
    },
  }));
  return { system: { role: 'system', content: passage(prose, random, INSTRUCTIONS) }, tools };
}

/** One task: the same 60 KB of instructions and tools in every request, and each reply a call that yields a new file. */
export async function codingTask({ send, prose, random }: Task, request: object): Promise<void> {
  opening ??= writeOpening(prose);
  const messages = [opening.system, request];
  for (let turn = 0; turn < TURNS; turn++) {
    const { status, text } = await send({ model: 'call', messages, tools: opening.tools });
    if (status !== 200) return;
    const { message } = JSON.parse(text).choices[0];
    messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: sourceFile(random) });
  }
}
