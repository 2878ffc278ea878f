import type { Request, RequestHandler, Response } from 'express';
import { Attached } from '../attached.js';

const inHand = new Attached<Response, { from: RequestHandler; result: object }>();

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
    const handler: RequestHandler = async (req, res, next) => {
      const result = await step(this.take(req, res));
      if (!result) return;
      inHand.set(res, { from: handler, result });
      next();
    };
    return new Steps([...this.handlers, handler], (_req, res) => {
      const handed = inHand.get(res);
      if (handed?.from !== handler) throw new Error('The steps must be mounted together and in order.');
      inHand.set(res, undefined);
      return handed.result as Next;
    });
  }

  /** The last step answers the request. */
  end(step: (value: Value) => Promise<void>): RequestHandler[] {
    return [...this.handlers, (req, res) => step(this.take(req, res))];
  }
}
