import { member, stringAt } from '../../content/shape.js';
import { itemsOf } from '../../wire/json-nodes.js';
import type { AfterWithheld } from '../calls/call-dialect.js';
import { NOT_RUN } from '../calls/judge.js';

/** In a thread the provider holds the earlier messages, with the withheld calls in the last. */
export const AFTER_WITHHELD: AfterWithheld = {
  idsIn(request) {
    const id = stringAt(request, 'thread', 'previous_message_id');
    return id ? [id] : [];
  },

  rewrite(request, [turn]) {
    const [first] = itemsOf(member(request.root, 'messages'));
    if (!turn || !first) return;
    const results = turn.calls.map(({ id }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: NOT_RUN,
      is_error: true,
    }));
    const messages = [
      { role: 'user', content: results },
      { role: 'assistant', content: turn.shown },
    ];
    request.insertBefore(first, messages.map((message) => JSON.stringify(message)).join(','));
  },
};
