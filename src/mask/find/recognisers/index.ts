import type { Recogniser } from '../span.js';
import { assignedSecrets } from './assigned-secrets.js';
import { cards, ibans } from './banking.js';
import { carriedSecrets } from './carried-secrets.js';
import { dates } from './dates.js';
import { eastAsianNames } from './east-asian.js';
import { emails } from './email.js';
import { labelledIds } from './labelled-ids.js';
import { nameFields } from './name-fields.js';
import { namesAndAddresses } from './names-and-addresses.js';
import { nationalIds } from './national-ids.js';
import { ipAddresses, macAddresses } from './network.js';
import { phones } from './phone.js';
import { privateKeys } from './private-keys.js';
import { labelledInSentences } from './sentences/index.js';
import { vendorKeys } from './vendor-keys.js';

/** In order of precedence. An operator's own patterns come between the two groups. */
export const RECOGNISERS: Record<'certain' | 'likely', Recogniser[]> = {
  certain: [privateKeys, carriedSecrets, assignedSecrets, vendorKeys, emails],
  likely: [
    ibans,
    cards,
    macAddresses,
    ipAddresses,
    dates,
    nationalIds,
    labelledIds,
    phones,
    labelledInSentences,
    nameFields,
    eastAsianNames,
    namesAndAddresses,
  ],
};
