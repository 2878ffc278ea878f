import type { Request, RequestHandler, Response } from 'express';

/**
 * Builds a chain of Express middleware in which each step takes the value that the step before it returned. A value
 * is dropped once the next step has taken it, so that a long reply does not keep its request's body in memory.
 */
export class Steps<Value> {
  private constructor(
    private readonly handlers: readonly RequestHandler[],
    private readonly take: (req: Request, res: Response) => Value,
  ) {}

  static from<Value>(first: (req: Request, res: Response) => Value): Steps<Value> {
    return new Steps([], first);
  }

  /** A step that has answered the request itself returns undefined. */
  add<Next extends object>(step: (value: Value) => Next | Promise<Next | undefined>): Steps<Next> {
    const results = new WeakMap<Response, Next>();
    const handler: RequestHandler = async (req, res, next) => {
      const result = await step(this.take(req, res));
      if (!result) return;
      results.set(res, result);
      next();
    };
    return new Steps([...this.handlers, handler], (_req, res) => {
      const result = results.get(res);
      if (!result) throw new Error('The steps must be mounted together and in order.');
      results.delete(res);
      return result;
    });
  }

  /** The last step answers the request. */
  end(step: (value: Value) => Promise<void>): RequestHandler[] {
    return [...this.handlers, (req, res) => step(this.take(req, res))];
  }
}
