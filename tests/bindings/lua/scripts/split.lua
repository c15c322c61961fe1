-- Spends its time 3:1, in turns of random length, for arg[1] CPU seconds.
local function three_parts(n)
  local x = 0
  for i = 1, 3 * n do x = x + i % 7 end
  return x
end

local function one_part(n)
  local x = 0
  for i = 1, n do x = x + i % 7 end
  return x
end

math.randomseed(1)
while os.clock() < tonumber(arg[1] or 1.5) do
  local n = math.random(1000, 20000)
  three_parts(n)
  one_part(n)
end
