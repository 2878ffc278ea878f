/** A copy to keep. V8 holds a slice of a string as a view, which would keep the whole request in memory. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}
