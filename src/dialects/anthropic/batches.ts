import { at } from '../../wire/json-nodes.js';
import type { FileApi } from '../file-api.js';

const path = (rest: string): RegExp => new RegExp(`^/v1/${rest}$`);

export const ANTHROPIC_FILES: FileApi = {
  apis: ['anthropic'],
  routes: [
    { name: 'files', method: 'POST', path: path('files'), operation: 'upload' },
    { name: 'files', method: 'GET', path: path('files(?:/(?<id>[^/]+))?'), operation: 'describe' },
    { name: 'files', method: 'DELETE', path: path('files/(?<id>[^/]+)'), operation: 'describe' },
    { name: 'files', method: 'GET', path: path('files/(?<id>[^/]+)/content'), operation: 'download' },
    { name: 'batches', method: 'POST', path: path('messages/batches'), operation: 'submit' },
    { name: 'batches', method: 'GET', path: path('messages/batches(?:/(?<id>[^/]+))?'), operation: 'describe' },
    { name: 'batches', method: 'DELETE', path: path('messages/batches/(?<id>[^/]+)'), operation: 'describe' },
    { name: 'batches', method: 'POST', path: path('messages/batches/(?<id>[^/]+)/cancel'), operation: 'describe' },
    { name: 'batches', method: 'GET', path: path('messages/batches/(?<id>[^/]+)/results'), operation: 'download' },
  ],
  line: {
    requestKey: 'params',
    keys: ['custom_id', 'params'],
    pathOf: () => '/v1/messages',
    replyIn: (result) => at(result, 'result', 'message'),
  },
  resultsUrl: { key: 'results_url', pathOf: (id) => `/v1/messages/batches/${encodeURIComponent(id)}/results` },
};
