/**
 * A WeakMap for objects that last one request. V8's quick collections hold on to every value of a real WeakMap, so all
 * that a request has made would be moved to the old heap. Here the value is a hidden property of its owner.
 */
export class Attached<Owner extends object, Value> {
  readonly #key = Symbol();

  get(owner: Owner): Value | undefined {
    return (owner as Record<symbol, Value | undefined>)[this.#key];
  }

  set(owner: Owner, value: Value | undefined): void {
    (owner as Record<symbol, Value | undefined>)[this.#key] = value;
  }
}
