import type { Variables } from '../../config/variables.js';

/** What building a provider needs from the plan around it. Paths start at the provider's `config`. */
export interface PlanContext {
  /** `--var`, which beats `vars`. */
  given: Variables;
  /** `environments[0].vars`. */
  vars: Variables;
  env: Variables;
  /** Seconds for one call of a transform. */
  scriptTimeout: number;
  /** Reads the file that a `file://` reference names. */
  readFile(reference: string, fail: (message: string) => never): { path: string; text: string };
  fail(path: readonly string[], message: string): never;
}
