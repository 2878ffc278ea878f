import type { RequestHandler } from 'express';

/** A page may reach nothing but the gateway, and no other page may frame it. */
const POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** Serves a page whose relative links start at the gateway's root, wherever that is mounted. */
export function page(html: string): RequestHandler {
  return function sendPage(req, res) {
    const base = `<base href="${req.baseUrl.replace(/[^\w/.~%-]/g, '')}/">`;
    res
      .set('content-security-policy', POLICY)
      .type('html')
      .send(html.replace('<title>', `${base}\n<title>`));
  };
}
