import type { IncomingMessage, ServerResponse } from 'node:http';
import { openGateway } from './app/gateway.js';
import { configFrom, loadConfig } from './config/load.js';
import { readEnvironment } from './config/variables.js';
import { YamlFile } from './config/yaml-file.js';
import { WardgateError } from './errors.js';
import type { MaskedPiece } from './mask/types.js';
import type { EvaluateOptions as ScorerOptions } from './pipeline/scorer.js';
import type { Verdict } from './pipeline/verdict.js';
import { createLogger } from './telemetry/logger.js';
import { scoringObserver } from './telemetry/observer.js';

export type { Verdict };
export { WardgateError };

export type EvaluateOptions = Omit<ScorerOptions, 'observer' | 'budget'>;

export interface WardgateOptions {
  /** The path of a configuration file, or its contents as an object. By default, what `wardgate serve` would read. */
  config?: string | Record<string, unknown>;
}

export interface MaskResult {
  text: string;
  /** Each value that was replaced, or found and put back. */
  fields: { type: string; original: string; standIn: string }[];
}

export interface Wardgate {
  /** The proxy and the guard API as Express middleware. It answers every request under its path, and reads the body itself. */
  middleware(req: IncomingMessage, res: ServerResponse, next?: (error?: unknown) => void): void;
  /** Scores a text. The offsets of its chunks are indexes into the string. */
  evaluate(text: string, options?: EvaluateOptions): Promise<Verdict>;
  /** Swaps sensitive values for stand-ins, in a new context or the given one. */
  mask(text: string, contextId?: string): Promise<MaskResult & { contextId: string }>;
  unmask(text: string, contextId: string): Promise<MaskResult>;
  /** Ends the worker threads and closes the vault. Call it before the process exits. */
  close(): Promise<void>;
}

/**
 * Loads the models and opens the vault. Rejects with a `WardgateError` when a setting is bad or the model is broken.
 *
 * @example
 * const wardgate = await createWardgate({ config: 'wardgate.yaml' });
 * app.use('/llm', wardgate.middleware);
 */
export async function createWardgate({ config }: WardgateOptions = {}): Promise<Wardgate> {
  const loaded =
    typeof config === 'object'
      ? configFrom(new YamlFile('config', JSON.stringify(config)), {}, readEnvironment())
      : loadConfig({ config });
  const { app, snapshot, close } = await openGateway(loaded, createLogger(loaded.settings.server.log_level));
  const observer = scoringObserver(snapshot().telemetry.metrics);
  const pipeline = () => snapshot().pipeline;
  await pipeline()
    .scorer.ready()
    .catch(async (error: unknown) => {
      await close();
      throw error;
    });
  return {
    middleware: app,
    // The chunks are the cache's own.
    evaluate: async (text, options) =>
      structuredClone(await pipeline().scorer.evaluate(text, { ...options, observer })),
    async mask(text, contextId) {
      const masked = await pipeline().contexts.mask(text, contextId);
      return { ...toResult(masked), contextId: masked.id };
    },
    unmask: async (text, contextId) => toResult(await pipeline().contexts.restore(text, contextId)),
    close,
  };
}

function toResult({ text, fields }: MaskedPiece): MaskResult {
  return { text, fields: fields.map(({ type, original, standIn }) => ({ type, original, standIn })) };
}
