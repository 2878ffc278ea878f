import { answerOf, type Exchange } from './client.js';
import { codingTask } from './coding-agent.js';
import { passage } from './prose.js';

export interface Task {
  send(body: object): Promise<Exchange>;
  prose: readonly string[];
  random(): number;
  /** The words before the address that ends each prompt. */
  closing: string;
}

export interface Workload {
  name: string;
  connections: number;
  /** Its CPU time is reported by event, not by request. */
  perEvent?: boolean;
  /** One unit of work: a request, or a conversation. */
  run(task: Task): Promise<unknown>;
}

const KILOBYTE = 980;
/** About 20,000 tokens of English. */
const LONG_CONTEXT = 90_000;

/** Every prompt has an address, so that Wardgate masks and restores in each request. */
function prompt({ prose, random, closing }: Task, length: number): { role: string; content: string } {
  const guest = Math.floor(random() * 1e9).toString(36);
  return { role: 'user', content: `${passage(prose, random, length)}\n${closing} ${guest}@fernhill.example` };
}

/** Draws on `count` fixed texts, which the warm-up has sent already. */
function repeated(length: number, count: number, request: object = { model: 'm' }): Workload['run'] {
  const known: object[] = [];
  let next = 0;
  return (task) => {
    while (known.length < count) known.push(prompt(task, length));
    return task.send({ ...request, messages: [known[next++ % count]] });
  };
}

function fresh(length: number, request: object = { model: 'm' }): Workload['run'] {
  return (task) => task.send({ ...request, messages: [prompt(task, length)] });
}

async function conversation(task: Task): Promise<void> {
  const messages: object[] = [];
  for (let turn = 0; turn < 50; turn++) {
    messages.push(prompt(task, 300));
    const { text } = await task.send({ model: 'm', messages });
    messages.push({ role: 'assistant', content: answerOf(text).content || 'Sorry.' });
  }
}

export const WORKLOADS: Workload[] = [
  { name: '1 KB, scored before', connections: 32, run: repeated(KILOBYTE, 32) },
  { name: '1 KB, new', connections: 32, run: fresh(KILOBYTE) },
  { name: '50 turns, growing', connections: 4, run: conversation },
  { name: '20,000 tokens, scored before', connections: 2, run: repeated(LONG_CONTEXT, 2) },
  { name: '20,000 tokens, new', connections: 2, run: fresh(LONG_CONTEXT) },
  { name: 'coding agent', connections: 2, run: (task) => codingTask(task, prompt(task, 300)) },
  { name: 'short stream, new', connections: 1, run: fresh(KILOBYTE, { model: 'stream-20-0', stream: true }) },
  {
    name: 'long stream, scored before',
    connections: 32,
    perEvent: true,
    run: repeated(KILOBYTE, 8, { model: 'stream-1000-1', stream: true }),
  },
];
