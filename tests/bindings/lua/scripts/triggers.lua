-- The trigger's function gets the hot function, and cannot harm the script.
local hotcharge = require "hotcharge"
local spin = require("support").spin
hotcharge.set("confidence", 0)

-- Counts the calls for spin().
local function calls_with(respond)
  local calls = 0
  hotcharge.reset()
  hotcharge.on_trigger(function(hot, details)
    if hot ~= spin then return end
    assert(details.name == "support.spin" and details.func == hot and details.share > 0)
    assert(details.cause == "watermark")
    calls = calls + 1
    return respond()
  end)
  coroutine.wrap(spin)(0.1)
  return calls
end

assert(calls_with(function() end) == 1)
assert(calls_with(function() return "done" end) == 1)
assert(calls_with(function() return "rearm" end) > 1)
assert(calls_with(function() return true end) > 1)
assert(calls_with(function() return "again" end) == 1)
assert(calls_with(function() error("\27[31mbroken", 0) end) == 1)
assert(calls_with(coroutine.yield) == 1)
assert(calls_with(function() hotcharge.on_trigger(nil) return true end) == 1)

local depth, deepest = 0, 0
calls_with(function()
  depth = depth + 1
  deepest = math.max(deepest, depth)
  hotcharge.reset()
  coroutine.wrap(spin)(0.02)
  depth = depth - 1
end)
assert(deepest == 1)
assert(calls_with(function() hotcharge.stop() return true end) == 1)
