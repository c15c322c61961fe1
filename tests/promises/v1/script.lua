-- Uses every function and field of the first release's Lua module.
local hotcharge = require "hotcharge"
local fired, details

function spin()
  while not fired do end
end

local function check(row)
  assert(row.name == "spin" and row.func == spin and row.line == 5)
  assert(row.file:find("script.lua", 1, true))
  assert(row.charge > 0 and row.share > 0 and row.share <= 1)
end

hotcharge.set("watermark", 0.5)
assert(hotcharge.get("watermark") == 0.5)
hotcharge.on_trigger(function(hot, row)
  fired, details = hot, row
  return "done"
end)
spin()
assert(fired == spin and details.cause == "watermark")
check(details)
check(hotcharge.top(1)[1])

hotcharge.on_trigger(nil)
assert(hotcharge.stop() and not hotcharge.stop())
hotcharge.reset()
assert(#hotcharge.top() == 0)
assert(hotcharge.start() and not hotcharge.start())
