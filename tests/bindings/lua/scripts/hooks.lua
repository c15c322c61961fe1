-- A script's own hook sees every event that it would, and the script is still profiled.
local support = require "support"

local function count_events(mask, count)
  local events = 0
  debug.sethook(function() events = events + 1 end, mask, count)
  for _ = 1, count > 0 and 2e7 or 3e5 do end
  debug.sethook()
  return events
end
local lines, counts = count_events("l", 0), count_events("", 5e6)

local function early_hook() end
debug.sethook(early_hook, "", 1000)
require "hotcharge"
support.assert_hottest("support.spin", function() support.spin(0.01) end)
assert(debug.gethook() == early_hook)

assert(count_events("l", 0) == lines)
assert(count_events("", 5e6) == counts)
support.profile(function() assert(debug.gethook() == nil) end)
