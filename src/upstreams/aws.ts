import { createHash, createHmac, type Hash, type Hmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { SignatureV4 } from '@smithy/signature-v4';
import { z } from 'zod';
import { bedrock } from '../dialects/bedrock/index.js';
import { WardgateError } from '../errors.js';
import type { ProviderReader } from './upstreams.js';

export const awsSettings = z
  .strictObject({
    region: z.string().optional().describe("By default that of the provider's host, or else AWS_REGION."),
    access_key_id: z.string().optional().describe('By default AWS_ACCESS_KEY_ID.'),
    secret_access_key: z.string().optional().describe('By default AWS_SECRET_ACCESS_KEY.'),
    session_token: z.string().optional().describe('By default AWS_SESSION_TOKEN, with keys from the environment.'),
    default_chain: z.boolean().optional().describe("Takes credentials as AWS's SDK does: profiles, SSO and roles too."),
  })
  .describe('The gateway signs requests to this provider with AWS credentials.');

interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export function createSigner(settings: z.infer<typeof awsSettings>, url: URL, reader: ProviderReader): AwsSigner {
  const { env } = reader;
  const given = (key: Exclude<keyof typeof settings, 'default_chain'>): string | undefined =>
    settings[key] && reader.fill(settings[key], ['aws', key]).trim();
  const missing = (key: string, variable: string): never =>
    reader.fail(['aws', key], `is missing, and ${variable} is not set`);
  const ofHost = bedrock.server.officialHosts?.exec(url.hostname)?.groups?.region;
  const region = given('region') || ofHost || env.AWS_REGION || missing('region', 'AWS_REGION');
  const hasKeys = settings.access_key_id !== undefined || settings.secret_access_key !== undefined;
  if (settings.default_chain) {
    if (hasKeys) reader.fail(['aws', 'default_chain'], 'cannot be used with keys. Remove it or them');
    return new AwsSigner(url.host, region, undefined);
  }
  const keyOf = (key: 'access_key_id' | 'secret_access_key', variable: string): string =>
    hasKeys ? given(key) || reader.fail(['aws', key], 'is missing') : env[variable] || missing(key, variable);
  return new AwsSigner(url.host, region, {
    accessKeyId: keyOf('access_key_id', 'AWS_ACCESS_KEY_ID'),
    secretAccessKey: keyOf('secret_access_key', 'AWS_SECRET_ACCESS_KEY'),
    sessionToken: given('session_token') || (hasKeys ? undefined : env.AWS_SESSION_TOKEN) || undefined,
  });
}

/** Signs with Signature Version 4. Without `keys` it asks the SDK's default chain. */
export class AwsSigner {
  private library: Promise<SignatureV4> | undefined;

  constructor(
    private readonly host: string,
    private readonly region: string,
    private readonly keys: AwsKeys | undefined,
  ) {}

  /** The headers to add. `target` is the path and query as they will be sent. */
  async sign(method: string, target: string, headers: IncomingHttpHeaders, body: Buffer): Promise<IncomingHttpHeaders> {
    const { pathname: path, searchParams } = new URL(`https://${this.host}${target}`);
    const query = Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]));
    const covered = Object.entries(headers).flatMap(([name, value]) =>
      /^(?:content-type$|x-amz-|x-amzn-bedrock-)/.test(name) ? [[name, String(value)]] : [],
    );
    const request = { method, protocol: 'https:', hostname: this.host, path, query, body };
    this.library ??= this.load();
    const library = await this.library;
    try {
      return (await library.sign({ ...request, headers: { ...Object.fromEntries(covered), host: this.host } })).headers;
    } catch (cause) {
      const message =
        "The gateway could not get AWS credentials. Check its role or profile, or give keys under the provider's aws.";
      throw new WardgateError('upstream_failed', message, { cause });
    }
  }

  private async load(): Promise<SignatureV4> {
    const { SignatureV4 } = await import('@smithy/signature-v4');
    const credentials = this.keys ?? (await import('@aws-sdk/credential-provider-node')).defaultProvider();
    return new SignatureV4({ service: 'bedrock', region: this.region, credentials, sha256: Sha256 });
  }
}

/** Node's hash, in the form that the library asks for. */
class Sha256 {
  private readonly hash: Hash | Hmac;

  constructor(secret?: unknown) {
    this.hash = secret ? createHmac('sha256', secret as string | Uint8Array) : createHash('sha256');
  }

  update(data: unknown): void {
    this.hash.update(data as string | Uint8Array);
  }

  async digest(): Promise<Uint8Array> {
    return this.hash.digest();
  }
}
