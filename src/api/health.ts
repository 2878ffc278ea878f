import { WardgateError } from '../errors.js';
import { operation } from '../http/operation.js';
import { VERSION } from '../version.js';
import { healthReply } from './schemas.js';

export const healthOperation = operation({
  name: 'health',
  paths: ['/health'],
  summary: 'Whether the default model has passed its self-test',
  reply: healthReply,
  open: true,
  run(_, { pipeline }) {
    if (pipeline.scorer.healthy) return { status: 'ok' as const, version: VERSION };
    throw new WardgateError(
      'model_unavailable',
      'The default model has not passed its self-test. If this lasts, see the log.',
    );
  },
});
