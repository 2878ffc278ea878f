import type { Settings } from '../config/schema.js';
import { createLoad, Intake } from '../http/intake.js';

/** The page asks after each pause of a quarter of a second. */
const PREVIEWS_A_MINUTE = 240;
const OPEN_PREVIEWS = 8;
const SHARE_OF_MEMORY = 1 / 8;

/** Previews have a small allowance of their own, so they neither use up the traffic's limits nor escape all limits. */
export function previewIntake(settings: Settings): Intake {
  const { access, limits } = settings;
  const keys = access.keys.map((key) => ({
    ...key,
    rate_limit: key.rate_limit && Math.max(key.rate_limit, PREVIEWS_A_MINUTE),
  }));
  const own = {
    open_requests: OPEN_PREVIEWS,
    buffered_bytes: limits.buffered_bytes * SHARE_OF_MEMORY,
    working_bytes: limits.working_bytes * SHARE_OF_MEMORY,
  };
  return new Intake({ ...settings, access: { ...access, keys }, limits: { ...limits, ...own } }, createLoad());
}
