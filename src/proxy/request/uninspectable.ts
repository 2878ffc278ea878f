import type { MediaType } from '../../content/shape.js';
import { WardgateError } from '../../errors.js';
import type { Routed } from '../exchange.js';
import type { ProxyOptions } from '../proxy.js';

/** Reports the parts that cannot be read, and passes or refuses them by policy. */
export function checkUninspectable({ res, content, endpoint, policy }: Routed, { services }: ProxyOptions): void {
  const { media, bytes } = content;
  if (!endpoint && bytes.length > 0) {
    res.setHeader('x-wardgate-uninspected', 'body=1');
    services.metrics.uninspected.inc({ type: 'body', action: 'pass' });
  }
  if (media.length === 0) return;
  const refused = media.find(({ type }) =>
    type === 'token_ids' ? !services.settings.proxy.allow_token_ids : policy.uninspectable === 'refuse',
  );
  const counts = new Map<MediaType, number>();
  for (const { type } of media) counts.set(type, (counts.get(type) ?? 0) + 1);
  res.setHeader('x-wardgate-uninspected', [...counts].map(([type, count]) => `${type}=${count}`).join(', '));
  for (const [type, count] of counts)
    services.metrics.uninspected.inc({ type, action: refused ? 'refuse' : 'pass' }, count);
  if (!refused) return;
  const mend =
    refused.type === 'token_ids'
      ? 'token ids, which cannot be inspected. Send text, or set proxy.allow_token_ids: true'
      : `a part that cannot be inspected (${refused.type}). Send text, or set guard.uninspectable: pass`;
  throw new WardgateError('uninspectable_content', `${refused.path} holds ${mend}.`);
}
