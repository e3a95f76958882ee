-- ARGV[1] is the commit's stamp. Steps of four follow: a guard or command, a key position, and two
-- arguments. Guards come first, so a conflict writes nothing. Returns 1 if the commit is stored.
for i = 2, #ARGV, 4 do
  local step, key, a, b = ARGV[i], KEYS[tonumber(ARGV[i + 1])], ARGV[i + 2], ARGV[i + 3]
  if step == 'version' then
    local version = string.sub(redis.call('HGET', key, a) or '', 1, 8)
    if version == ARGV[1] then return 1 end
    if version ~= b then return 0 end
  elseif step == 'ceiling' then
    if tonumber(redis.call('HGET', key, a) or 0) > tonumber(b) then return 0 end
  elseif step == 'HDEL' or step == 'ZREM' then
    redis.call(step, key, a)
  else
    redis.call(step, key, a, b)
  end
end
return 1
