import type { Settings } from '../config/schema.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Telemetry } from '../telemetry/telemetry.js';
import type { Upstream } from '../upstreams/upstreams.js';
import type { Intake } from './intake.js';

/** The settings at one moment, with all that is built from them. A request keeps the one that it arrived under. */
export interface Snapshot {
  readonly settings: Settings;
  readonly pipeline: Pipeline;
  readonly intake: Intake;
  readonly upstreams: readonly Upstream[];
  /** The contents of `proxy.ca_file`. */
  readonly extraCa: string | undefined;
  readonly telemetry: Telemetry;
}
