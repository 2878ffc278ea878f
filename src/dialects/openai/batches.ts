import { keptFields, LABELS, object } from '../../content/shape.js';
import { WardgateError } from '../../errors.js';
import { at, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { FileApi } from '../file-api.js';

/** Azure's SDK puts a deployment before `/batches` when it has one. */
const path = (rest: string): RegExp => new RegExp(`^(?:/v1|/openai(?:/v1)?(?:/deployments/[^/]+)?)/${rest}$`);

/** Azure takes an endpoint with or without its `/v1`. */
function withVersion(node: JsonNode | undefined): string | undefined {
  return stringOf(node)?.replace(/^\/(?!v1\/)/, '/v1/');
}

export const OPENAI_FILES: FileApi = {
  apis: ['openai', 'azure'],
  routes: [
    { name: 'files', method: 'POST', path: path('files'), operation: 'upload' },
    { name: 'files', method: 'POST', path: path('uploads(?:/[^/]+/(?:parts|complete))?'), operation: 'uploadInParts' },
    { name: 'files', method: 'GET', path: path('files(?:/(?<id>[^/]+))?'), operation: 'describe' },
    { name: 'files', method: 'DELETE', path: path('files/(?<id>[^/]+)'), operation: 'describe' },
    { name: 'files', method: 'GET', path: path('files/(?<id>[^/]+)/content'), operation: 'download' },
    { name: 'batches', method: 'POST', path: path('batches'), operation: 'start' },
    { name: 'batches', method: 'GET', path: path('batches(?:/(?<id>[^/]+))?'), operation: 'describe' },
    { name: 'batches', method: 'POST', path: path('batches/(?<id>[^/]+)/cancel'), operation: 'describe' },
  ],
  useOf(fields) {
    const purpose = fields.get('purpose')?.trim().toLowerCase();
    if (purpose === undefined || purpose === 'batch') return purpose;
    return purpose.startsWith('fine') ? 'training' : 'document';
  },
  line: {
    requestKey: 'body',
    keys: ['custom_id', 'method', 'url', 'body'],
    pathOf(line) {
      const url = withVersion(at(line, 'url'));
      if (url && stringOf(at(line, 'method'))?.toUpperCase() === 'POST') return url;
      throw new WardgateError('invalid_request', 'It needs "method": "POST" and a url, such as /v1/chat/completions.');
    },
    replyIn(result) {
      const response = at(result, 'response');
      return (numberOf(at(response, 'status_code')) ?? 200) < 300 ? at(response, 'body') : undefined;
    },
  },
  batchOfFile: {
    request: object({
      ...keptFields('input_file_id endpoint completion_window output_expires_after'),
      metadata: LABELS,
    }),
    inputOf: (batch) => stringOf(at(batch, 'input_file_id')),
    outputsOf: (batch) => ['output_file_id', 'error_file_id'].flatMap((key) => stringOf(at(batch, key)) || []),
    pathOf: (batch) => withVersion(at(batch, 'endpoint')),
  },
};
