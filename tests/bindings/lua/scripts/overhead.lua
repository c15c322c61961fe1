-- Measures the cost of profiling: lua5.4 overhead.lua [DEPTH] [PAIRS]
-- Equal pieces of work run in pairs, one profiled and one not, so that drift in speed cancels.
local hotcharge = require "hotcharge"
local depth, pairs_wanted = tonumber(arg[1] or 0), tonumber(arg[2] or 400)

local function part(n)
  local x = 0
  for i = 1, n do x = x + i % 7 end
  return x
end

local function cpu_seconds(levels)
  if levels > 0 then return (cpu_seconds(levels - 1)) end
  local began = os.clock()
  for _ = 1, 100 do
    part(30000)
    part(10000)
  end
  return os.clock() - began
end

local ratios = {}
for pair = 1, pairs_wanted do
  local seconds = {}
  for turn = 0, 1 do
    local switch = (pair + turn) % 2 == 0 and "start" or "stop"
    hotcharge[switch]()
    seconds[switch] = cpu_seconds(depth)
  end
  ratios[pair] = seconds.start / seconds.stop
end

table.sort(ratios)
local function percent(rank) return 100 * (ratios[math.max(1, math.floor(rank))] - 1) end
local middle, margin = (#ratios + 1) / 2, 0.98 * math.sqrt(#ratios)
print(("median %.2f%% slower; 95%% interval %.2f%% to %.2f%%"):format(
  percent(middle), percent(middle - margin), percent(middle + margin)))
