import type { Conversation, Mapping } from '../../../mask/types.js';
import { type Policy, ruleForTool } from '../../combine-policy.js';
import type { Observer } from '../../observer.js';
import type { Provenance } from '../provenance/provenance.js';
import { explain } from './explanation.js';
import { judgeCall, type Objection } from './judge.js';
import { withStandIns } from './with-stand-ins.js';

/** A call as the model wrote it. Its arguments are JSON, or a plain command. */
export interface ToolCall {
  name: string;
  arguments: string;
}

interface CallCheckOptions {
  policy: Policy;
  provenance: Provenance;
  conversation: Conversation;
  observer: Observer;
}

/** What the check needs of the reply guard. */
interface ReplyReader {
  /** Restores every stand-in, those in links too. */
  restore(text: string, json: boolean): { text: string; fields: Mapping[] };
  recitesPrompt(text: string): boolean;
}

/** Decides whether the tool calls of a reply may reach the client. */
export class CallCheck {
  /** Whether there is any point in calling `check`. */
  readonly watches: boolean;
  /** Whether a call may be withheld, so that a stream must keep its calls until they are checked. */
  readonly holds: boolean;
  private readonly judges: boolean;

  constructor(
    private readonly options: CallCheckOptions,
    private readonly reader: ReplyReader,
  ) {
    const { policy, provenance } = options;
    const hasRule = policy.tool_call_rules.some(([, rule]) => rule === 'withhold');
    this.judges = policy.tool_calls !== 'off' && provenance.hasThirdParty;
    this.watches = this.judges || hasRule || policy.prompt_leak !== 'off';
    this.holds =
      policy.mode !== 'observe' &&
      ((this.judges && policy.tool_calls === 'withhold') || hasRule || policy.prompt_leak === 'block');
  }

  /** Takes all the calls of one turn. If they are withheld, returns the answer to give, with stand-ins in it. */
  check(calls: readonly ToolCall[]): string | undefined {
    let explanation: string | undefined;
    for (const call of calls) {
      const { text, fields } = this.reader.restore(call.arguments, /^\s*[[{]/.test(call.arguments));
      const objection = this.objectTo({ name: call.name, arguments: text }, fields);
      if (!objection) continue;
      const { reason, from } = objection;
      const destination =
        objection.destination &&
        withStandIns(objection.destination, call.arguments, [...fields, ...this.options.conversation.added()]);
      const action = this.withholdsFor(reason) ? 'withheld' : 'reported';
      this.options.observer.foundInReply?.({ check: 'tool_call', action, reason, from, tool: call.name, destination });
      if (action === 'withheld') explanation ??= explain(call.name, { reason, from, destination }, calls.length - 1);
    }
    return explanation;
  }

  private objectTo(call: ToolCall, values: readonly Mapping[]): Objection | undefined {
    const { policy, provenance } = this.options;
    const rule = ruleForTool(policy.tool_call_rules, call.name);
    if (rule) return rule === 'withhold' ? { reason: 'rule' } : undefined;
    const leak = this.reader.recitesPrompt(call.arguments) ? ({ reason: 'prompt_leak' } as const) : undefined;
    if (!this.judges || (leak && this.withholdsFor(leak.reason))) return leak;
    return judgeCall({ ...call, values }, provenance) ?? leak;
  }

  private withholdsFor(reason: Objection['reason']): boolean {
    const { mode, prompt_leak, tool_calls } = this.options.policy;
    if (mode === 'observe') return false;
    return reason === 'rule' || (reason === 'prompt_leak' ? prompt_leak === 'block' : tool_calls === 'withhold');
  }
}
