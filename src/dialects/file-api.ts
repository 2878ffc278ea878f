import type { Shape } from '../content/shape.js';
import type { JsonNode } from '../wire/json-nodes.js';

/** How an LLM API stores files and runs batches. */
export interface FileApi {
  /** The dialects that have it. */
  apis: readonly string[];
  routes: readonly FileRoute[];
  /** What a file is for, by the fields of its form. Undefined while they do not say. Left out where all are documents. */
  useOf?(fields: ReadonlyMap<string, string>): 'batch' | 'training' | 'document' | undefined;
  line: {
    /** The member of a batch's line that holds the request. */
    requestKey: string;
    /** All the members that a line may have. */
    keys: readonly string[];
    /** The path that the line's request would have on its own. Throws where the line does not say. */
    pathOf(line: JsonNode): string;
    /** The model's reply in a line of results. An error is none. */
    replyIn(result: JsonNode): JsonNode | undefined;
  };
  /** Where a batch is made from an uploaded file, and leaves its results in other files. */
  batchOfFile?: {
    request: Shape;
    inputOf(batch: JsonNode): string | undefined;
    outputsOf(batch: JsonNode): string[];
    pathOf(batch: JsonNode): string | undefined;
  };
  /** Where a batch gives the address of its results: the member that holds it, and its path on the gateway. */
  resultsUrl?: { key: string; pathOf(batchId: string): string };
}

export interface FileRoute {
  /** For the log. */
  name: 'files' | 'batches';
  method: 'GET' | 'POST' | 'DELETE';
  /** Matches the whole path. The group `id` names a file or a batch. */
  path: RegExp;
  /**
   * `start` makes a batch of an uploaded file, and `submit` of the requests in its own body. `describe` is any request
   * without a body that is answered with a file, a batch or a list of them.
   */
  operation: 'upload' | 'uploadInParts' | 'start' | 'submit' | 'describe' | 'download';
}
