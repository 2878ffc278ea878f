import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { WardgateError } from '../errors.js';
import { type HubClient, Interruption } from './client.js';

export interface Listing {
  commit: string;
  licence: string | undefined;
  paths: string[];
}

export interface RemoteFile {
  path: string;
  size: number;
  /** SHA-256 for a large file; for a small one, the SHA-1 that git gives it. */
  checksum: string;
}

const COMMIT = /^[0-9a-f]{40}$/;
const CHECKSUM = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

const description = z.object({
  sha: z.string().regex(COMMIT),
  siblings: z.array(z.object({ rfilename: z.string() })),
  cardData: z.object({ license: z.coerce.string().optional(), license_name: z.string().optional() }).catch({}),
});

/** One model repository on the hub. */
export class Repository {
  readonly page: string;

  constructor(
    private readonly client: HubClient,
    readonly name: string,
  ) {
    this.page = `${client.endpoint}/${name}`;
  }

  /** Turns a branch or tag into its commit, so that every file comes from the same one. */
  async listing(revision: string): Promise<Listing> {
    const response = await this.client.request(`/api/models/${this.name}/revision/${encodeURIComponent(revision)}`);
    this.#check(response, `revision ${revision}`);
    const { data } = description.safeParse(await json(response).catch(() => undefined));
    if (!data) throw failure(`${this.client.endpoint} did not answer as a model hub does. Check HF_ENDPOINT.`);
    if (COMMIT.test(revision) && data.sha !== revision) {
      throw failure(`${this.client.endpoint} offers commit ${data.sha} in place of ${revision}. Try another mirror.`);
    }
    const licence = (data.cardData.license_name ?? data.cardData.license)?.replace(/[^ -~]/g, '');
    return { commit: data.sha, licence, paths: data.siblings.map(({ rfilename }) => rfilename) };
  }

  async describe(commit: string, path: string): Promise<RemoteFile> {
    const response = await this.client.request(this.#pathTo(commit, path), { method: 'HEAD' });
    this.#check(response, path);
    const { headers } = response.resume();
    const checksum = String(headers['x-linked-etag'] ?? headers.etag).replace(/^W\/|"/g, '');
    const size = Number(headers['x-linked-size'] ?? headers['content-length']);
    if (CHECKSUM.test(checksum) && Number.isSafeInteger(size)) return { path, size, checksum };
    throw failure(`${this.client.endpoint} gives no checksum or size to verify ${path} by. Try another mirror.`);
  }

  /** The reply starts at `offset` if its status is 206, and otherwise at the beginning. */
  async open(commit: string, path: string, offset: number): Promise<IncomingMessage> {
    const headers = offset > 0 ? { range: `bytes=${offset}-` } : undefined;
    const response = await this.client.request(this.#pathTo(commit, path), { headers });
    this.#check(response, path);
    return response;
  }

  #pathTo(commit: string, path: string): string {
    return `/${this.name}/resolve/${commit}/${path.split('/').map(encodeURIComponent).join('/')}`;
  }

  #check(response: IncomingMessage, wanted: string): void {
    const { statusCode: status = 0, headers } = response;
    if (status < 400) return;
    response.destroy();
    const token = this.client.hasToken
      ? 'check that HF_TOKEN is valid, belongs to that account and may read gated repositories'
      : 'set HF_TOKEN to a read token of that account';
    if (headers['x-error-code'] === 'GatedRepo') {
      throw failure(`${this.name} is gated. Accept its licence at ${this.page}, and ${token}.`);
    }
    if (status === 401 || status === 403) {
      throw failure(
        `${this.client.endpoint} refused ${this.name} (HTTP ${status}). Check the name, and that no proxy or mirror ` +
          `blocks it. If it is private or gated, get access at ${this.page}, and ${token}.`,
      );
    }
    if (status === 404) throw failure(`${this.page} does not exist, or has no ${wanted}. Check the name and revision.`);
    if (status === 407) throw failure('The proxy wants a login (HTTP 407). Put it in the HTTPS_PROXY address.');
    const message = `${this.client.endpoint} answered HTTP ${status}. Try again later.`;
    throw status === 429 || status >= 500 ? new Interruption(message) : failure(message);
  }
}

function failure(message: string): WardgateError {
  return new WardgateError('download_failed', message);
}
