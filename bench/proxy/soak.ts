// Soaks the built gateway with a mixed load, and then with a hostile tenant, all on loopback. Exits with 1 if a check fails.
// npm run soak -- [--only mixed|hostile] [--streams N] [--requests N] [--seconds N] [--round NAME]
import { parseArgs } from 'node:util';
import { soakWithHostileTenant } from './hostile.js';
import { soakWithMixedLoad } from './mixed.js';
import { beside, startUpstream } from './processes.js';
import { readProse } from './prose.js';

const { values: flags } = parseArgs({
  options: {
    only: { type: 'string' },
    streams: { type: 'string', default: '1000' },
    requests: { type: 'string', default: '100000' },
    seconds: { type: 'string', default: '10' },
    round: { type: 'string', default: '' },
  },
});
if (![undefined, 'mixed', 'hostile'].includes(flags.only)) throw new Error('--only takes mixed or hostile.');

const upstream = await startUpstream();
const prose = readProse(beside('../../node_modules'));
const size = { streams: Number(flags.streams), requests: Number(flags.requests) };
const rounds = { seconds: Number(flags.seconds), only: flags.round };
const faults = [
  ...(flags.only === 'hostile' ? [] : await soakWithMixedLoad(upstream, prose, size)),
  ...(flags.only === 'mixed' ? [] : await soakWithHostileTenant(upstream, prose, rounds)),
];
console.log(faults.length === 0 ? 'No fault.' : `${faults.length} faults:\n${[...new Set(faults)].join('\n')}`);
await upstream.stop();
process.exit(faults.length === 0 ? 0 : 1);
