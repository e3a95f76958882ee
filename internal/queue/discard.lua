-- Removes the tasks of the batch ARGV[2] from the asynq queue whose keys start with ARGV[1].
-- Its first write is a removal, so a Redis that is out of memory lets all of it through.
local queue, prefix = ARGV[1], ARGV[2] .. '.'
redis.call('UNLINK', queue .. 'batch:' .. ARGV[2]) -- Its part of take.lua's index.

local function discard(id)
  local matches = string.sub(id, 1, #prefix) == prefix
  if matches then redis.call('UNLINK', queue .. 't:' .. id) end
  return matches
end

-- A list is written anew, in order, since each LREM would walk all of it.
for _, list in ipairs({'pending', 'active'}) do
  local ids, kept = redis.call('LRANGE', queue .. list, 0, -1), {}
  for _, id in ipairs(ids) do
    if not discard(id) then table.insert(kept, id) end
  end
  if #kept < #ids then
    redis.call('UNLINK', queue .. list)
    for _, id in ipairs(kept) do redis.call('RPUSH', queue .. list, id) end
  end
end

for _, set in ipairs({'lease', 'retry', 'archived'}) do
  for _, id in ipairs(redis.call('ZRANGE', queue .. set, 0, -1)) do
    if discard(id) then redis.call('ZREM', queue .. set, id) end
  end
end
return 1
