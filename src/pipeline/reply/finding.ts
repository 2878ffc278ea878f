export const REPLY_CHECKS = ['tool_call', 'link', 'prompt_leak'] as const;
export const REPLY_ACTIONS = ['reported', 'withheld'] as const;

/** What a check found in a reply. */
export interface ReplyFinding {
  check: (typeof REPLY_CHECKS)[number];
  /** `withheld`: the call, the link's real values or the rest of the answer did not reach the client. */
  action: (typeof REPLY_ACTIONS)[number];
  /** Why a call was found: for its destination, for an order in third-party text, by a rule, or for reciting. */
  reason?: 'destination' | 'planted_order' | 'rule' | 'prompt_leak';
  /** The message that the destination or the order came from, such as `messages[3]`. */
  from?: string;
  /** The model chose these two, so they are for the audit log alone. They hold stand-ins, not real values. */
  tool?: string;
  destination?: string;
}
