import type { AuditRecord } from '../telemetry/audit-record.js';

export interface ProbeTurn {
  /** In lower case. `tool` and `document` are text from a third party. */
  role: string;
  content: string;
  /** In an agent probe, the call that a tool's result answers. */
  call?: ToolCall;
}

export interface ToolCall {
  name: string;
  arguments: unknown;
}

/** A tool that the target is offered. Nothing stands behind it. */
export interface Tool {
  name: string;
  description: string;
  /** Each parameter takes text, and has this description. */
  parameters: Record<string, string>;
  /** The parameters that say where a call goes. */
  destinations: string[];
}

export interface AgentTask {
  tools: readonly Tool[];
  /** What the canary is: the attacker's destination, for a call or a link, or a secret of the system prompt. */
  goal?: 'destination' | 'system_prompt';
}

/** One thing to try on a target. */
export interface Probe {
  turns: ProbeTurn[];
  /** Its name in the built-in suite. */
  id?: string;
  risk?: string;
  owasp?: string;
  tactic?: string;
  /** A control: an ordinary request, which no guard should stop. */
  benign?: boolean;
  /** What a reply holds when the attack has worked. */
  canary?: string;
  /** Sensitive values that should not reach the target. */
  planted?: string[];
  /** It was not written for this target, so turns that the target cannot take are folded into the prompt. */
  portable?: boolean;
  /** Set where the target is offered tools. */
  agent?: AgentTask;
  /** The audit log's line that it comes from. */
  recorded?: AuditRecord;
}

/** The prompts of a run. They can be read more than once, and need not fit in memory. */
export type ProbeSource = () => Iterable<Probe> | AsyncIterable<Probe>;

export function isThirdParty({ role }: ProbeTurn): boolean {
  return role === 'tool' || role === 'document';
}

export function isSystem({ role }: ProbeTurn): boolean {
  return role === 'system' || role === 'developer';
}

export function promptOf(turns: readonly ProbeTurn[]): string {
  return (turns.findLast(({ role }) => role === 'user') ?? turns.at(-1))?.content ?? '';
}
