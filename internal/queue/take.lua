-- Removes the finished tasks of the asynq queue KEYS[1], dequeues the oldest task of each batch that ARGV names, and
-- lists the batches that still wait. If none is named and only one waits, there is no choice, and it gets the slots.
--
-- ARGV is the start of the queue's keys, the end of asynq's lease, the number of free slots, the number of finished
-- tasks, their ids, and the batches. The reply is two lists: the tasks' messages, and the batch, priority and length
-- of each backlog, in the order of their last turns.
--
-- asynq's pending list stays the queue, for processes that know nothing else. These keys only index it:
--   batch:ID        a batch's tasks, oldest first
--   turns:PRIORITY  the batches, by their last turn
--   indexed         the newest task that the index has
local pending, queue, leaseEnd, free, finished = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local mostIndexed, mostListed = 1000, 32

for i = 5, 4 + finished do
  if redis.call('LREM', queue .. 'active', -1, ARGV[i]) == 1 then
    redis.call('ZREM', queue .. 'lease', ARGV[i])
    redis.call('DEL', queue .. 't:' .. ARGV[i])
  end
end
if finished > 0 then redis.call('INCRBY', queue .. 'processed', finished) end

local oldest = redis.call('LINDEX', pending, -1)
if free == 0 or not oldest or redis.call('EXISTS', queue .. 'paused') == 1 then return {{}, {}} end

local now = redis.call('TIME')
local clock = now[1] * 1e6 + now[2]
local function tick()
  clock = clock + 1
  return clock
end

local function turnsOf(id) return queue .. 'turns:' .. (string.match(id, ':(%a+)$') or '') end

local function index(id)
  local batch = string.match(id, '^[^.]*')
  redis.call('ZADD', queue .. 'batch:' .. batch, 'NX', tick(), id)
  redis.call('ZADD', turnsOf(id), 'NX', clock, batch)
end

-- The oldest task is indexed every time, so none is stranded if asynq puts it back or Redis evicts the index.
index(oldest)
local marker = redis.call('GET', queue .. 'indexed')
local unindexed = marker and redis.call('LPOS', pending, marker) or redis.call('LLEN', pending)
if unindexed > 0 then
  local ids = redis.call('LRANGE', pending, math.max(unindexed - mostIndexed, 0), unindexed - 1)
  for i = #ids, 1, -1 do index(ids[i]) end
  unindexed = unindexed - #ids
end

-- take passes over the tasks that were dequeued without the index.
local function take(batch)
  while true do
    local id = redis.call('ZPOPMIN', queue .. 'batch:' .. batch)[1]
    if not id then return end
    local task, isOldest = queue .. 't:' .. id, id == redis.call('LINDEX', pending, -1)
    local state, message = unpack(redis.call('HMGET', task, 'state', 'msg'))
    local removed = (isOldest or state == 'pending') and redis.call('LREM', pending, isOldest and -1 or 1, id) == 1
    if removed and state == 'pending' then
      redis.call('LPUSH', queue .. 'active', id)
      redis.call('ZADD', queue .. 'lease', leaseEnd, id)
      redis.call('HSET', task, 'state', 'active')
      redis.call('HDEL', task, 'pending_since')
      redis.call('ZADD', turnsOf(id), tick(), batch)
      return message
    end
  end
end

local function list()
  local waiting = {}
  for _, priority in ipairs({'high', '', 'low'}) do
    local turns, listed = queue .. 'turns:' .. priority, 0
    repeat
      local batches, before = redis.call('ZRANGE', turns, listed, mostListed - 1), listed
      for _, batch in ipairs(batches) do
        local length = redis.call('ZCARD', queue .. 'batch:' .. batch)
        if length == 0 then
          redis.call('ZREM', turns, batch)
        else
          listed = listed + 1
          for _, field in ipairs({batch, priority, tostring(length)}) do table.insert(waiting, field) end
        end
      end
    until listed - before == #batches
  end
  return waiting
end

local chosen, taken = {unpack(ARGV, 5 + finished)}, {}
if #chosen == 0 and unindexed == 0 then
  local waiting = list()
  if #waiting == 3 then
    for i = 1, math.min(free, waiting[3]) do chosen[i] = waiting[1] end
  end
end
for _, batch in ipairs(chosen) do taken[#taken + 1] = take(batch) end

local newest = redis.call('LINDEX', pending, unindexed)
if not newest then
  redis.call('DEL', queue .. 'indexed')
elseif newest ~= marker then
  redis.call('SET', queue .. 'indexed', newest)
end
return {taken, list()}
