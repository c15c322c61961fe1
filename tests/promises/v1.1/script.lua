-- Uses every function and field that release 1.1 added to the Lua module.
local hotcharge = require "hotcharge"
local details, cold

function spin()
  while not details do end
end

assert(hotcharge.version:match("^1%.%d+%.%d+"))
hotcharge.set_cost(spin, 5)
hotcharge.on_trigger(function(hot, row)
  if hot == spin then details = row end
end)
spin()
assert(details.cause == "payback" and details.saving_ms > 0 and details.hottest_line == 6)

local stats = hotcharge.stats(spin)
assert(stats.interpreted_ms > 0 and stats.compiled_ms == 0 and stats.hottest_line == 6)
assert(stats.saving_ms)

hotcharge.compile_begin(spin):decline("not yet")
local compile = hotcharge.compile_begin(spin)
compile:finish()
assert(compile:time() == 0)
hotcharge.on_cold(function(f, handle) cold = f == spin and handle end, 0.02)
while not cold do end
cold:free()
hotcharge.on_cold(nil)

local count, message = hotcharge.warm_start("absent")
assert(count == nil and message)
