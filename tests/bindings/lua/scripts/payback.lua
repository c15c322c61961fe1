-- The payback rule: costs, a trigger's figures, and stats().
local hotcharge = require "hotcharge"
local assert_error = require("support").assert_error

assert(hotcharge.version:match("^%d+%.%d+%.%d+$"))
assert(hotcharge.get("cost") == 0 and hotcharge.get("horizon") > 0)
assert_error("cost", hotcharge.set, "cost", -1)
assert_error("function expected", hotcharge.set_cost, "name", 1)
assert_error("0 or more", hotcharge.set_cost, print, -1)
assert_error("0 or more", hotcharge.set_cost, print, 0 / 0)
assert_error("function expected", hotcharge.stats)

local busy_line = debug.getinfo(1, "l").currentline + 2
local function cheap()
  for _ = 1, 1e6 do end
end

local function make_dear()
  return function() for _ = 1, 1e6 do end end
end
local dear, twin = make_dear(), make_dear()

local function run(seconds)
  local deadline = os.clock() + seconds
  repeat cheap() dear() until os.clock() >= deadline
end

local unseen = hotcharge.stats(cheap)
assert(unseen.interpreted_ms == 0 and unseen.compiled_ms == 0 and unseen.hottest_line == 0)

local fired = {}
hotcharge.set("cost", 5)
hotcharge.set_cost(twin, 1e5) -- before any sample, and through another closure
hotcharge.on_trigger(function(hot, details) fired[hot] = details end)
run(0.25)
assert(not fired[dear])

local details = fired[cheap]
assert(details.cause == "payback" and details.name == "cheap")
assert(details.interpreted_ms > 0 and details.compiled_ms == 0 and details.saving_ms > 0)

local stats = hotcharge.stats(cheap)
assert(stats.hottest_line == busy_line)
assert(stats.interpreted_ms > 30 and stats.interpreted_ms < 1000 * os.clock())

hotcharge.set_cost(dear, 0)
run(0.15)
assert(fired[dear].name == "dear")
