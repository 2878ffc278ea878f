import { z } from 'zod';
import { policyOverrides } from '../pipeline/policy.js';

const gatewayKey = z.strictObject({
  name: z
    .string()
    .min(1)
    .describe('The tenant. Keys of one name share stand-ins.')
    .meta({ examples: ['support'] }),
  key: z
    .string()
    .trim()
    .regex(/^[!-~]{16,}$/, 'needs at least 16 characters and no spaces; make one with openssl rand -hex 24')
    .meta({ examples: ['{{env.SUPPORT_KEY}}'] }),
  rate_limit: z.number().positive().optional().describe('Requests a minute, on each replica.'),
  policy: policyOverrides.optional(),
});

/** The `access:` section of the configuration file. */
export const accessSettings = z.strictObject({
  keys: z
    .array(gatewayKey)
    .refine((keys) => new Set(keys.map(({ key }) => key)).size === keys.length, 'holds the same key twice')
    .default([])
    .describe('With any key listed, the proxy and the guard API need one.'),
  allow_open: z
    .boolean()
    .default(false)
    .describe("Lets anyone who can reach a gateway without keys use its providers' credentials."),
  allowed_hosts: z
    .array(z.string().toLowerCase())
    .default([])
    .describe('Host names, besides local ones, that a gateway on loopback answers to.'),
  allowed_origins: z
    .array(z.string().regex(/^[a-z][\w+.-]*:\/\/[^/]+$/, 'must be an origin without a path'))
    .default([])
    .describe('Web pages that may call the gateway.')
    .meta({ examples: [['http://localhost:3000']] }),
});

export type AccessSettings = z.infer<typeof accessSettings>;
