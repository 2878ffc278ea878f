/** Under a flood of a tenant's small requests, its large ones still get one turn in this many. */
const TURNS_PER_ROUND = 8;

/** Whose step it is, and whether it belongs to a large request. */
export interface Lane {
  tenant: string;
  isLarge: boolean;
}

/** Steps that wait. Tenants take turns, however many each has waiting, and a tenant's small requests go first. */
export class FairQueue<Step extends Lane> {
  /** The tenant whose turn is next comes first. */
  readonly #tenants = new Map<string, { small: Step[]; large: Step[]; turn: number }>();
  #length = 0;

  get length(): number {
    return this.#length;
  }

  push(step: Step): void {
    const own = this.#tenants.get(step.tenant) ?? { small: [], large: [], turn: 0 };
    (step.isLarge ? own.large : own.small).push(step);
    this.#tenants.set(step.tenant, own);
    this.#length++;
  }

  /** The next step among those that may start now. A tenant that is passed over keeps its place. */
  shift(mayStart: (step: Step) => boolean = () => true): Step | undefined {
    for (const [tenant, own] of this.#tenants) {
      const { small, large } = own;
      const inOrder = own.turn % TURNS_PER_ROUND === TURNS_PER_ROUND - 1 ? [large, small] : [small, large];
      const step = inOrder.find(([first]) => first && mayStart(first))?.shift();
      if (!step) continue;
      own.turn++;
      this.#length--;
      this.#tenants.delete(tenant);
      if (small.length + large.length > 0) this.#tenants.set(tenant, own);
      return step;
    }
    return undefined;
  }
}
