import type { PolicyOverrides } from '../pipeline/policy.js';
import type { Settings } from './schema.js';
import type { KeyPath } from './yaml-file.js';

/** Every place in the file where a policy may stand. */
export function policiesOf({ guard, providers, access }: Settings): { path: KeyPath; policy?: PolicyOverrides }[] {
  return [
    { path: ['guard'], policy: guard },
    ...providers.map(({ policy }, index) => ({ path: ['providers', index, 'policy'], policy })),
    ...access.keys.map(({ policy }, index) => ({ path: ['access', 'keys', index, 'policy'], policy })),
  ];
}
