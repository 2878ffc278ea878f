import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode } from '../../wire/json-nodes.js';
import type { CallDialect } from '../calls/call-dialect.js';
import { CallJudge } from '../calls/judge.js';
import { MAX_REPLY_VALUES } from '../read-reply.js';

type Restore = (document: JsonDocument, reply: ReplyGuard) => void;

export interface StoredList {
  /** The member of the reply that holds the items. */
  key: string;
  /** The id of an item's chain. */
  idOf(item: JsonNode): string | undefined;
  /** These two treat an item as if it had been fetched alone. */
  restore: Restore;
  calls?: CallDialect;
}

/** Restores each item of a list from its own chain. One that is unknown, or another caller's, keeps its stand-ins. */
export function restoreList({ key, idOf, restore, calls }: StoredList): Restore {
  const restored = (source: string, guard: ReplyGuard): string => {
    const stored = JsonDocument.tryParse(source, MAX_REPLY_VALUES);
    if (!stored) return source;
    const judge = new CallJudge(guard, false, { turns: [], fetches: true, keepsReply: false });
    const withheld = judge.holds ? calls?.checkWhole(stored, judge) : undefined;
    const item = (withheld && JsonDocument.tryParse(withheld, MAX_REPLY_VALUES)) || stored;
    restore(item, guard);
    return item.toString();
  };
  return (document, reply) =>
    reply.restoreEach(
      itemsOf(at(document.root, key)).flatMap((item) => {
        const id = idOf(item);
        if (id === undefined) return [];
        return {
          reference: { id, kind: 'optional' },
          restore: (guard) => document.replace(item, restored(document.sourceOf(item), guard)),
        };
      }),
    );
}
