import { countMedia } from '../content/content.js';
import { WardgateError } from '../errors.js';
import type { Parts } from './parts.js';
import type { GuardRequest } from './request.js';

/** Reports the parts that cannot be read, and passes or refuses them by policy. */
export function checkUninspectable({ media, policy, observer }: GuardRequest, { settings }: Parts): void {
  if (media.length === 0) return;
  const refused = media.find(({ type }) =>
    type === 'token_ids' ? !settings.proxy.allow_token_ids : policy.uninspectable === 'refuse',
  );
  observer.uninspected?.(countMedia(media), refused ? 'refuse' : 'pass');
  if (!refused) return;
  const mend =
    refused.type === 'token_ids'
      ? 'token ids, which cannot be inspected. Send text, or set proxy.allow_token_ids: true'
      : `a part that cannot be inspected (${[refused.type, refused.cause].filter(Boolean).join(': ')}). Send text, or set guard.uninspectable: pass`;
  throw new WardgateError('uninspectable_content', `${refused.path} holds ${mend}.`);
}
