import type { PolicyOverrides } from '../pipeline/policy.js';
import type { AuditRecord } from '../telemetry/audit-record.js';
import type { Settings } from './schema.js';

/** What the settings now say for a logged request's provider, and then for its key. */
export function overridesFor(record: AuditRecord, { providers, access }: Settings): (PolicyOverrides | undefined)[] {
  // The gateway calls a provider without a label by its API.
  const provider =
    providers.find(({ label }) => label === record.provider) ??
    providers.find(({ label, api, config }) => !label && (api ?? config.api ?? record.api) === record.provider);
  return [provider?.policy, access.keys.find(({ name }) => name === record.tenant)?.policy];
}
