import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Detector } from '../detect/types.js';
import { BUILTIN_TYPES } from '../mask/settings.js';
import { ORIGINS, type Origin } from '../pipeline/passage.js';
import { REPLY_ACTIONS, REPLY_CHECKS } from '../pipeline/reply/finding.js';

const FAST_BUCKETS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const SLOW_BUCKETS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const SCORE_BUCKETS = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/** prom-client exports these gauges with a counter's suffix, beside the same figures under proper names. */
const MISNAMED = ['nodejs_active_handles_total', 'nodejs_active_requests_total', 'nodejs_active_resources_total'];

const RELOAD_RESULTS = ['ok', 'invalid_config', 'model_unavailable', 'internal_error'] as const;

export type ReloadResult = (typeof RELOAD_RESULTS)[number];

/** Clients send their history again, so an `older` cut is as a rule one that was counted before. */
const TURNS = ['newest', 'older'] as const;

export type CutLabels = { source: Origin; turn: (typeof TURNS)[number] };

let processRegistry: Registry | undefined;

/** Made once, since the process is watched once however many gateways it holds. */
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
    for (const name of MISNAMED) processRegistry.removeSingleMetric(name);
  }
  return processRegistry;
}

export function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

/** Every label's values come from the code or the configuration, so no caller can add a series at will. */
export class Metrics {
  private readonly registry = new Registry();

  readonly requests = this.counter('requests_total', 'Requests, by API and decision.', 'api', 'decision');
  readonly errors = this.counter('errors_total', 'Errors that the gateway raised, by code.', 'code');
  readonly overShare = this.counter('over_share_total', 'Requests of a tenant over its share.', 'tenant', 'limit');
  readonly cuts = this.counter('cuts_total', 'Texts that had a passage cut out.', 'source', 'turn');
  readonly masked = this.counter('masked_values_total', 'Values replaced, by type.', 'type');
  readonly unmasked = this.counter('unmasked_values_total', 'Values that went upstream inside a PDF.', 'type');
  readonly replyFindings = this.counter('reply_findings_total', 'Findings in replies.', 'check', 'action');
  readonly uninspected = this.counter('uninspected_parts_total', 'Parts that could not be read.', 'type', 'action');
  readonly fallbacks = this.counter('model_fallbacks_total', 'Texts that builtin scored for a missing model.', 'model');
  readonly vaultErrors = this.counter('vault_errors_total', 'Vault operations that failed.');
  readonly auditErrors = this.counter('audit_errors_total', 'Writes to the audit log that failed.');
  readonly traceErrors = this.counter('trace_export_errors_total', 'Batches of spans that the collector did not take.');
  readonly tokens = this.counter('tokens_total', 'Tokens that upstreams reported.', 'provider', 'direction');
  readonly upstreamReplies = this.counter('upstream_responses_total', 'Upstream replies.', 'provider', 'status');
  readonly scores = this.histogram('attack_score', "Each text's highest attack score.", SCORE_BUCKETS, 'source');
  readonly stageSeconds = this.histogram('stage_duration_seconds', 'Time in each stage.', FAST_BUCKETS, 'stage');
  readonly requestSeconds = this.histogram('request_duration_seconds', 'Time to the last byte.', SLOW_BUCKETS, 'api');
  readonly upstreamSeconds = this.histogram(
    'upstream_duration_seconds',
    "Time from forwarding to the upstream's last byte.",
    SLOW_BUCKETS,
    'provider',
  );
  readonly firstTokenSeconds = this.histogram(
    'time_to_first_token_seconds',
    "Time from a request's arrival to the first event of its stream.",
    SLOW_BUCKETS,
    'provider',
  );

  private readonly reloads = this.counter('reloads_total', 'Reloads of the settings, by result.', 'result');
  private readonly reloadFailed = new Gauge(this.named('reload_failed', '1 from a failed reload until a good one.'));

  constructor() {
    // Prometheus sees no increase in a series that begins at 1.
    for (const result of RELOAD_RESULTS) this.reloads.inc({ result }, 0);
    for (const type of BUILTIN_TYPES) this.unmasked.inc({ type }, 0);
    for (const source of ORIGINS) {
      for (const turn of TURNS) this.cuts.inc({ source, turn }, 0);
    }
    for (const check of REPLY_CHECKS) {
      for (const action of REPLY_ACTIONS) this.replyFindings.inc({ check, action }, 0);
    }
  }

  countReload(result: ReloadResult): void {
    this.reloads.inc({ result });
    this.reloadFailed.set(Number(result !== 'ok'));
  }

  /** Reads a figure that is kept elsewhere, at each scrape. */
  gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ ...this.named(name, help), collect: () => gauge.set(read()) });
  }

  watch(detector: Detector): void {
    const total = (name: string, help: string, key: keyof ReturnType<Detector['stats']>): void => {
      const counter: Counter = new Counter({
        ...this.named(name, help),
        collect() {
          counter.reset();
          counter.inc(detector.stats()[key]);
        },
      });
    };
    total('score_cache_hits_total', 'Texts whose scores were in the cache.', 'cacheHits');
    total('score_cache_misses_total', 'Texts that had to be scored.', 'cacheMisses');
    total('windows_total', 'Windows of text scored.', 'windows');
    total('escalations_total', 'Windows that the transformer had to read.', 'escalations');
    this.gauge('queue_depth', 'Scoring tasks that wait for a worker.', () => detector.stats().queueDepth);
  }

  async expose(): Promise<{ contentType: string; text: string }> {
    const parts = await Promise.all([this.registry.metrics(), processMetrics().metrics()]);
    return { contentType: this.registry.contentType, text: parts.join('\n') };
  }

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `wardgate_${name}`, help, registers: [this.registry] };
  }

  private counter<Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> {
    return new Counter({ ...this.named(name, help), labelNames });
  }

  private histogram<Label extends string>(
    name: string,
    help: string,
    buckets: number[],
    label: Label,
  ): Histogram<Label> {
    return new Histogram({ ...this.named(name, help), buckets, labelNames: [label] });
  }
}
