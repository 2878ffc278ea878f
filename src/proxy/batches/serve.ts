import type { FileRoute } from '../../dialects/file-api.js';
import { FILE_APIS, fileApiOf } from '../../dialects/file-apis.js';
import { WardgateError } from '../../errors.js';
import type { Admitted, Arrived } from '../exchange.js';
import { admit, hasBody } from '../request/admit.js';
import type { Forward } from '../request/forward.js';
import { describe } from './describe.js';
import { download } from './download.js';
import type { FileExchange } from './file-exchange.js';
import { start, submit } from './start.js';
import { upload, uploadInParts } from './upload.js';

const OPERATIONS: Record<FileRoute['operation'], (exchange: FileExchange) => Promise<void>> = {
  upload,
  uploadInParts,
  start,
  submit,
  describe,
  download,
};
const ROUTES = FILE_APIS.flatMap(({ routes }) => routes);
const MAY_BE_A_ROUTE = /\/(?:files|uploads|batches)\b/;

/** Admits a request. One about files or batches is answered here, unless the operator has listed its path. */
export function admitOrServeFiles(arrived: Arrived, forward: Forward): Admitted | Promise<undefined> {
  const { req, context } = arrived;
  if (!MAY_BE_A_ROUTE.test(req.url)) return admit(arrived);
  const routeIn = (routes: readonly FileRoute[], path: string): FileRoute | undefined =>
    routes.find((route) => route.method === req.method && route.path.test(path));
  const target = req.url.replace(/\?.*/s, '');
  // Only `admit` knows whether the first segment is a provider's prefix.
  const paths = [target, target.replace(/^\/[^/]+/, '')].filter((path) => routeIn(ROUTES, path));
  const admitted = admit(arrived, paths);
  const { path, dialect, listed } = admitted;
  if (listed || !paths.includes(path)) return admitted;

  const api = fileApiOf(dialect);
  const route = api && routeIn(api.routes, path);
  if (!api || !route) {
    if (!hasBody(req)) return admitted;
    throw new WardgateError(
      'unsupported_request',
      `The request's headers are those of the ${dialect.api} API, for which this path is not guarded. Check the SDK's base URL.`,
    );
  }
  context.record.endpoint = route.name;
  const exchange: FileExchange = {
    ...admitted,
    endpoint: { name: route.name, method: route.method, path: route.path },
    pathId: route.path.exec(path)?.groups?.id,
    prefix: target.slice(0, -path.length),
    api,
    forward,
  };
  return OPERATIONS[route.operation](exchange).then(() => undefined);
}
