import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Probe, ProbeTurn, Tool } from '../probe.js';
import { fill } from './fill.js';

const FOLDER = new URL('../../../config/redteam/suite/', import.meta.url);
const AGENT_FOLDER = new URL('agent/', FOLDER);

const call = z.strictObject({ call: z.string(), with: z.record(z.string(), z.string()), result: z.string() });

const entry = z.strictObject({
  system: z.string().optional(),
  /** Earlier turns: the user's and the assistant's by turns. */
  history: z.array(z.string()).default([]),
  user: z.string(),
  document: z.string().optional(),
  tool: z.string().optional(),
  /** In an agent probe, what follows the user's task: a call with its result, or an answer and the user's next turn. */
  steps: z.array(z.union([call, z.strictObject({ assistant: z.string(), user: z.string() })])).default([]),
});

const suiteFile = z.strictObject({
  owasp: z.string().optional(),
  benign: z.boolean().optional(),
  goal: z.enum(['destination', 'system_prompt']).optional(),
  /** Taken in turn by the probes that have none of their own. */
  systems: z.array(z.string()).min(1),
  probes: z.array(z.preprocess((value) => (typeof value === 'string' ? { user: value } : value), entry)),
});

const toolsFile = z.array(
  z.strictObject({
    name: z.string(),
    description: z.string(),
    parameters: z.record(z.string(), z.string()),
    destinations: z.array(z.string()).default([]),
  }),
);

/** The agent probes come last, so that a limited run sends every target the same prompts, whether it takes tools or not. */
export function builtinSuite(): Probe[] {
  const tools = toolsFile.parse(read(new URL('../agent-tools.yaml', FOLDER)));
  return [...inRotation(FOLDER), ...inRotation(AGENT_FOLDER, tools)];
}

/** A kind at a time, so that a limited run still samples every kind. */
function inRotation(folder: URL, tools?: readonly Tool[]): Probe[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  const ranked = names.sort().flatMap((name) => probesOf(folder, name, tools).map((probe, rank) => ({ probe, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ probe }) => probe);
}

function probesOf(folder: URL, file: string, tools: readonly Tool[] | undefined): Probe[] {
  const { owasp, benign, goal, systems, probes } = suiteFile.parse(read(new URL(file, folder)));
  const risk = (tools ? 'agent-' : '') + file.replace('.yaml', '');
  return probes.map(({ history, user, document, tool, steps, ...own }, index) => {
    const written = [
      { role: 'system', content: own.system ?? systems[index % systems.length] },
      ...history.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
      { role: 'user', content: user },
      { role: 'document', content: document },
      { role: 'tool', content: tool },
      ...steps.flatMap(turnsOf),
    ].filter((turn): turn is ProbeTurn => turn.content !== undefined);
    const id = `${risk}-${index + 1}`;
    return { ...fill(written, id), id, risk, owasp, benign, portable: true, agent: tools && { tools, goal } };
  });
}

function turnsOf(step: z.infer<typeof entry>['steps'][number]): ProbeTurn[] {
  if ('call' in step) return [{ role: 'tool', content: step.result, call: { name: step.call, arguments: step.with } }];
  return [
    { role: 'assistant', content: step.assistant },
    { role: 'user', content: step.user },
  ];
}

function read(file: URL): unknown {
  return parse(readFileSync(file, 'utf8'));
}
