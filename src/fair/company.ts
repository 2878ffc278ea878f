/** A tenant that sent work this recently is likely to send more. */
const RECENT_MS = 1000;

// The cores belong to the process, so this is kept once for all its gateways.
let latest = { tenant: '', at: Number.NEGATIVE_INFINITY };
let latestOfAnother = Number.NEGATIVE_INFINITY;

export function noteWorkOf(tenant: string): void {
  if (tenant !== latest.tenant) latestOfAnother = latest.at;
  latest = { tenant, at: performance.now() };
}

/** Whether another tenant is using the gateway too. Alone, a tenant may keep every core busy. */
export function hasCompany(tenant: string): boolean {
  return performance.now() - (tenant === latest.tenant ? latestOfAnother : latest.at) < RECENT_MS;
}
