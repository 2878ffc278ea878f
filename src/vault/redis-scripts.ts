import { createHash } from 'node:crypto';

export interface Script {
  lua: string;
  sha: string;
}

function script(lua: string): Script {
  return { lua, sha: createHash('sha1').update(lua).digest('hex') };
}

// KEYS: the list, the owner's mark. ARGV: our mark, the two times of a Life, then each script's own arguments.
// The mark is checked inside every call, so a flush, restart or failover cannot slip between check and use.
// In a cluster the mark lies on another node than the list, so its key is left out and CLAIM looks after it.
const PRELUDE = `
local list, owner = KEYS[1], KEYS[2]
local mark = owner and redis.call('GET', owner)
if mark and mark ~= ARGV[1] then return redis.error_reply('FOREIGNMARK ' .. mark) end

local function renew()
  if redis.call('PTTL', list) >= tonumber(ARGV[2]) then return end
  redis.call('PEXPIRE', list, ARGV[3])
  if owner and redis.call('PTTL', owner) < tonumber(ARGV[3]) then redis.call('SET', owner, ARGV[1], 'PX', ARGV[3]) end
end

local function restoreMark()
  if owner and not mark then redis.pcall('SET', owner, ARGV[1], 'NX', 'PX', redis.call('PTTL', list)) end
end
`;

export const READ = script(`${PRELUDE}
local records = redis.call('LRANGE', list, 0, -1)
if #records > 0 then
  renew()
  restoreMark()
end
return records
`);

// A full server refuses only a script's first write, so RPUSH comes first: all of this happens or none of it.
// A cluster's client sends a call again when its answer is lost. The record's random nonce shows that it is the same
// one, and writing it once more makes the new connection wait for the replicas too.
export const APPEND = script(`${PRELUDE}
local length, position = redis.call('LLEN', list), tonumber(ARGV[4])
if length == position then
  redis.call('RPUSH', list, ARGV[5])
elseif redis.call('LINDEX', list, position) == ARGV[5] then
  redis.call('LSET', list, position, ARGV[5])
else
  return length
end
renew()
restoreMark()
return position
`);

// KEYS: the list. ARGV: a position, the record expected there, its replacement.
export const REPLACE = script(`
if redis.call('LINDEX', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('LSET', KEYS[1], ARGV[1], ARGV[3]) end
`);

// KEYS: the owner's mark. ARGV: our mark, the two times of a Life. Gives the time that the mark has left.
// A full node still lets a mark be renewed, and one that it cannot create is no reason to refuse a read.
export const CLAIM = script(`
local mark = redis.call('GET', KEYS[1])
if mark and mark ~= ARGV[1] then return redis.error_reply('FOREIGNMARK ' .. mark) end
if math.max(0, redis.call('PTTL', KEYS[1])) < tonumber(ARGV[2]) then
  if mark then redis.call('PEXPIRE', KEYS[1], ARGV[3]) else redis.pcall('SET', KEYS[1], ARGV[1], 'PX', ARGV[3]) end
end
return redis.call('PTTL', KEYS[1])
`);
