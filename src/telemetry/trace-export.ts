import { setTimeout as sleep } from 'node:timers/promises';
import { ExportResultCode } from '@opentelemetry/core';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import { VERSION } from '../version.js';
import { RequestSpans } from './request-spans.js';
import type { Telemetry } from './telemetry.js';
import type { TraceSettings } from './trace-settings.js';
import type { Tracing } from './tracing.js';

/** The longest that a dead collector can hold up a shutdown. */
const FLUSH_MS = 3000;
const WARN_EVERY_MS = 60_000;

/** Registers nothing globally, so an application that embeds the gateway keeps its own tracer. */
export async function startExport(settings: TraceSettings, telemetry: Telemetry): Promise<Tracing> {
  const collector = new URL(settings.url).origin;
  const exporter = reportingFailures(await createExporter(settings), collector, telemetry);
  const root = new TraceIdRatioBasedSampler(settings.sampler.ratio);
  const service = { 'service.name': 'wardgate', 'service.version': VERSION, ...settings.resource };
  const provider = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(service)),
    sampler: settings.sampler.parentBased ? new ParentBasedSampler({ root }) : root,
    spanProcessors: [new BatchSpanProcessor({ exporter, ...settings.batch })],
  });
  const tracer = provider.getTracer('wardgate', VERSION);
  telemetry.logger.info(`exporting traces to ${collector}`);
  return {
    begin: (req) => new RequestSpans(tracer, req),
    // The exporter has reported a failure already.
    close: () => Promise.race([provider.shutdown().catch(() => {}), sleep(FLUSH_MS, undefined, { ref: false })]),
  };
}

async function createExporter({
  protocol,
  url,
  headers,
  gzip,
  timeoutMillis,
  tls,
}: TraceSettings): Promise<SpanExporter> {
  const { OTLPTraceExporter } =
    protocol === 'http/json'
      ? await import('@opentelemetry/exporter-trace-otlp-http')
      : await import('@opentelemetry/exporter-trace-otlp-proto');
  type Options = NonNullable<ConstructorParameters<typeof OTLPTraceExporter>[0]>;
  const compression = (gzip ? 'gzip' : 'none') as Options['compression'];
  return new OTLPTraceExporter({
    url,
    headers,
    compression,
    timeoutMillis,
    httpAgentOptions: { keepAlive: true, ...tls },
  });
}

function reportingFailures(exporter: SpanExporter, collector: string, { logger, metrics }: Telemetry): SpanExporter {
  let warnedAt = -Infinity;
  function report(error: Error | undefined): void {
    metrics.traceErrors.inc();
    if (performance.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = performance.now();
    // A system error's code or an HTTP status. The collector's own words could repeat our credential.
    const { code = 'busy or silent' } = (error ?? {}) as { code?: string | number };
    logger.warn(
      `Spans are being lost: the collector at ${collector} does not take them (${code}). Check it, and the OTEL_ variables.`,
    );
  }
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.code !== ExportResultCode.SUCCESS) report(result.error);
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
