import { readFileSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { WardgateError } from '../errors.js';

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;
const SAMPLERS = [
  'parentbased_always_on',
  'parentbased_always_off',
  'parentbased_traceidratio',
  'always_on',
  'always_off',
  'traceidratio',
] as const;
const DEFAULT_ENDPOINT = 'http://localhost:4318';

type Variables = Record<string, string | undefined>;

export interface TraceSettings {
  url: string;
  protocol: (typeof PROTOCOLS)[number];
  headers: Record<string, string>;
  gzip: boolean;
  timeoutMillis: number | undefined;
  tls: Record<'ca' | 'cert' | 'key', Buffer | undefined>;
  /** The share of traces that is kept, and whether a caller's own choice beats it. */
  sampler: { ratio: number; parentBased: boolean };
  resource: Record<string, string>;
  batch: Record<
    'scheduledDelayMillis' | 'exportTimeoutMillis' | 'maxQueueSize' | 'maxExportBatchSize',
    number | undefined
  >;
}

/**
 * What the standard OTEL_ variables ask for, or undefined for no export. The SDK reads only some of them, never from
 * `.env`, and passes over a bad value in silence. Here one turns export off with a warning. It is not fatal, since a
 * platform may set these variables for all its programs.
 */
export function readTraceSettings(env: Variables, warn: (message: string) => void): TraceSettings | undefined {
  try {
    return read(env);
  } catch (error) {
    if (!(error instanceof WardgateError)) throw error;
    warn(`No traces are exported: ${error.message}`);
    return undefined;
  }
}

function read(env: Variables): TraceSettings | undefined {
  const otel = (name: string): Variable => new Variable(`OTEL_${name}`, env);
  const otlp = (name: string): Variable => {
    const forTraces = otel(`EXPORTER_OTLP_TRACES_${name}`);
    return forTraces.text ? forTraces : otel(`EXPORTER_OTLP_${name}`);
  };
  const [disabled, exporter, endpoint] = [otel('SDK_DISABLED'), otel('TRACES_EXPORTER'), otlp('ENDPOINT')];
  if (!(exporter.text || endpoint.text) || disabled.oneOf(['false', 'true']) === 'true') return undefined;
  if (exporter.oneOf(['otlp', 'none']) === 'none') return undefined;
  const sampler = otel('TRACES_SAMPLER').oneOf(SAMPLERS);
  const ratio = sampler.endsWith('ratio') ? otel('TRACES_SAMPLER_ARG').ratio() : Number(sampler.endsWith('on'));
  const serviceName = otel('SERVICE_NAME').text;
  return {
    url: urlOf(endpoint),
    protocol: otlp('PROTOCOL').oneOf(PROTOCOLS, ' Collectors usually take these on port 4318.'),
    headers: { ...headersOf(otel('EXPORTER_OTLP_HEADERS')), ...headersOf(otel('EXPORTER_OTLP_TRACES_HEADERS')) },
    gzip: otlp('COMPRESSION').oneOf(['none', 'gzip']) === 'gzip',
    timeoutMillis: otlp('TIMEOUT').count(),
    tls: { ca: otlp('CERTIFICATE').file(), cert: otlp('CLIENT_CERTIFICATE').file(), key: otlp('CLIENT_KEY').file() },
    sampler: { ratio, parentBased: sampler.startsWith('parentbased') },
    resource: { ...otel('RESOURCE_ATTRIBUTES').pairs(), ...(serviceName && { 'service.name': serviceName }) },
    batch: {
      scheduledDelayMillis: otel('BSP_SCHEDULE_DELAY').count(),
      exportTimeoutMillis: otel('BSP_EXPORT_TIMEOUT').count(),
      maxQueueSize: otel('BSP_MAX_QUEUE_SIZE').count(),
      maxExportBatchSize: otel('BSP_MAX_EXPORT_BATCH_SIZE').count(),
    },
  };
}

/** The variable for all signals names a base, and the one for traces the whole URL. */
function urlOf(endpoint: Variable): string {
  const text = endpoint.text || DEFAULT_ENDPOINT;
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    endpoint.fail(`must be an http or https URL, such as ${DEFAULT_ENDPOINT}.`);
  }
  const url = new URL(text);
  if (!endpoint.name.includes('TRACES')) url.pathname = url.pathname.replace(/\/?$/, '/v1/traces');
  return url.href;
}

function headersOf(variable: Variable): Record<string, string> {
  const headers = Object.entries(variable.pairs());
  try {
    for (const [name, value] of headers) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch {
    variable.fail('has a character that a header cannot hold.');
  }
  return Object.fromEntries(headers);
}

/** An empty variable counts as unset. No message quotes a value, which may hold a credential. */
class Variable {
  readonly text: string;

  constructor(
    readonly name: string,
    env: Variables,
  ) {
    this.text = env[name]?.trim() ?? '';
  }

  fail(problem: string): never {
    throw new WardgateError('invalid_config', `${this.name} ${problem}`);
  }

  /** The first choice is the default. */
  oneOf<const Choice extends string>(choices: readonly [Choice, ...Choice[]], hint = ''): Choice {
    const chosen = this.text ? choices.find((choice) => choice === this.text.toLowerCase()) : choices[0];
    return chosen ?? this.fail(`has a value that is not supported. Use one of: ${choices.join(', ')}.${hint}`);
  }

  /** Nine digits still fit a timer. */
  count(): number | undefined {
    if (!this.text) return undefined;
    return /^[1-9]\d{0,8}$/.test(this.text) ? Number(this.text) : this.fail('must be a whole number, 1 to 999999999.');
  }

  ratio(): number {
    const ratio = Number(this.text || 1);
    return ratio >= 0 && ratio <= 1 ? ratio : this.fail('must be a number from 0 to 1, such as 0.25.');
  }

  file(): Buffer | undefined {
    try {
      return this.text ? readFileSync(this.text) : undefined;
    } catch (error) {
      return this.fail(`must be the path of a readable PEM file (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  pairs(): Record<string, string> {
    const fail = (): never => this.fail('must look like name=value,name=value, with % and commas percent-encoded.');
    const items = this.text.split(',').filter((item) => item.trim() !== '');
    const parts = items.map((item) => /^\s*([^=\s][^=]*)=(.*)$/s.exec(item)?.slice(1) ?? fail());
    try {
      return Object.fromEntries(parts.map((pair) => pair.map((part) => decodeURIComponent(part.trim()))));
    } catch {
      return fail();
    }
  }
}
