import type { ToolReference } from './shape.js';

/** Follows a conversation's calls in order, to name the tool that each result came from. */
export class ToolNames {
  /** Some servers count their ids anew in each turn, so the latest call of an id is the one meant. */
  private readonly byId = new Map<string, string>();
  private latest = { turn: undefined as number | undefined, names: [] as string[], answered: 0 };

  called({ id, name }: ToolReference, turn: number | undefined): string | undefined {
    if (name === undefined) return undefined;
    if (id !== undefined) this.byId.set(id, name);
    if (turn !== this.latest.turn) this.latest = { turn, names: [], answered: 0 };
    this.latest.names.push(name);
    return name;
  }

  answered({ id, name }: ToolReference): string | undefined {
    const nextInOrder = this.latest.names[this.latest.answered++];
    return id === undefined ? (name ?? nextInOrder) : (this.byId.get(id) ?? name);
  }
}
