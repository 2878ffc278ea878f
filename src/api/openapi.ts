import { z } from 'zod';
import type { Operation } from '../http/operation.js';
import { VERSION } from '../version.js';
import { errorReply } from './schemas.js';

function content(schema: z.ZodType): object {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input' });
  return { 'application/json': { schema: json } };
}

export function describeApi(operations: readonly Operation[], baseUrl: string, needsKey: boolean): object {
  const paths = operations.flatMap(({ name, paths, summary, request, reply, open }) =>
    paths.map((path, index) => {
      const description = {
        operationId: index === 0 ? name : `${name}_${index + 1}`,
        summary,
        security: needsKey && !open ? [{ gatewayKey: [] }] : undefined,
        requestBody: request && { required: true, content: content(request) },
        responses: {
          200: { description: 'Success', content: content(reply) },
          default: {
            description: 'An error, whose message names the cause and the mend',
            content: content(errorReply),
          },
        },
      };
      return [path, { [request ? 'post' : 'get']: description }];
    }),
  );
  return {
    openapi: '3.1.0',
    info: { title: 'Wardgate guard API', version: VERSION, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: baseUrl }],
    paths: Object.fromEntries(paths),
    components: needsKey ? { securitySchemes: { gatewayKey: { type: 'http', scheme: 'bearer' } } } : undefined,
  };
}
