import { WardgateError } from '../errors.js';

/** The 429 for a tenant that holds more than its share of something that is full. */
export class OverShareError extends WardgateError {
  constructor(
    /** The setting that gives the capacity. */
    readonly limit: string,
  ) {
    const message = `The gateway is at ${limit}, and your requests hold their share of it. Try again shortly, or add replicas.`;
    super('overloaded', message, { retryAfter: 1 });
  }
}

/** What one request, or one text, holds. */
export interface Holding {
  /** Throws `OverShareError`, and changes nothing, where there is no room to grow. Zero gives everything back. */
  resize(amount: number): void;
}

export interface HoldingTerms {
  tenant: string;
  /** Given with each holding, since a reload may change it. */
  capacity: number;
  /** Up to this amount, it counts among the tenant's small holdings. */
  small?: number;
  /** Up to this amount, it is never refused. */
  free?: number;
}

/**
 * A capacity that tenants share, such as memory for bodies. While there is room, anyone may take it. Once it is full,
 * only those who hold less than an equal share are let in, so nothing has to be taken from a request under way.
 * A tenant's small holdings have a share apart from its large ones, which lets them through where there are no keys.
 */
export class Shares {
  readonly #limit: string;
  /** What each tenant holds in small holdings, and in large ones. No entry is zero. */
  readonly #accounts = new Map<string, number>();
  #total = 0;

  constructor(limit: string) {
    this.#limit = limit;
  }

  get total(): number {
    return this.#total;
  }

  open({ tenant, capacity, small = 0, free = 0 }: HoldingTerms): Holding {
    const accountFor = (amount: number): string => `${amount > small ? 'large' : 'small'} ${tenant}`;
    let held = 0;
    const move = (amount: number): void => {
      this.#add(accountFor(held), -held);
      this.#add(accountFor(amount), amount);
      held = amount;
    };
    return {
      resize: (amount) => {
        const before = held;
        move(amount);
        const isAlone = this.#total === amount;
        if (amount <= Math.max(before, free) || this.#total <= capacity || isAlone) return;
        if ((this.#accounts.get(accountFor(amount)) ?? 0) <= capacity / this.#accounts.size) return;
        move(before);
        throw new OverShareError(this.#limit);
      },
    };
  }

  #add(account: string, amount: number): void {
    const sum = (this.#accounts.get(account) ?? 0) + amount;
    if (sum === 0) this.#accounts.delete(account);
    else this.#accounts.set(account, sum);
    this.#total += amount;
  }
}
