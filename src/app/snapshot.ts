import type { Config } from '../config/load.js';
import { Intake, type Load } from '../http/intake.js';
import type { Snapshot } from '../http/snapshot.js';
import { Pipeline } from '../pipeline/pipeline.js';
import type { Upstream } from '../upstreams/upstreams.js';
import type { Masking } from './maskers.js';
import type { Resources } from './resources.js';

/** Opens nothing, so a snapshot is cheap to make and needs no closing. */
export function takeSnapshot(
  { settings, extraCa }: Config,
  upstreams: readonly Upstream[],
  resources: Resources & Masking,
  load: Load,
): Snapshot {
  return {
    settings,
    pipeline: new Pipeline(resources, settings),
    intake: new Intake(settings, load),
    upstreams,
    extraCa,
    telemetry: resources.telemetry,
  };
}
