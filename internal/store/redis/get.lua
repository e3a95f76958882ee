-- ARGV[1] is empty unless the counters in KEYS[1] are wanted. Pairs of key position and field follow.
-- Returns the clock's seconds and microseconds, the records, and then the counters' names and values.
local reply = redis.call('TIME')
for i = 2, #ARGV, 2 do
  reply[#reply + 1] = redis.call('HGET', KEYS[tonumber(ARGV[i])], ARGV[i + 1]) or ''
end
if ARGV[1] ~= '' then
  for _, item in ipairs(redis.call('HGETALL', KEYS[1])) do
    reply[#reply + 1] = item
  end
end
return reply
