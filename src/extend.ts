/**
 * `{ ...base, ...added }`, for code that runs in every request. On Node 20 a literal that opens with a spread and adds
 * a property gets a hidden class of its own each time, which slows down all the code that reads it.
 * Not for objects whose keys a caller chooses, since `__proto__` would be assigned.
 */
export function extend<Base extends object, Added extends object>(base: Base, added: Added): Base & Added {
  return Object.assign({}, base, added);
}
