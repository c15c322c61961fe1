-- Time in C goes to the C function and its caller, and a deep stack is cut.
local support = require "support"
local assert_hottest = support.assert_hottest

local text, numbers = ("abc "):rep(1e5), {}
for i = 1, 2e4 do numbers[i] = i end
function repeats() local _ = string.rep("x", 1e6) end
function replaces() text:gsub("%w", "%0") end
function sorts() table.sort(numbers) end
assert(assert_hottest("string.rep", repeats).repeats.share > 0.1)
assert(assert_hottest("string.gsub", replaces).replaces.share > 0.1)
assert(assert_hottest("table.sort", sorts).sorts.share > 0.1)

function dive(depth)
  if depth > 0 then dive(depth - 1) else support.spin(0.1) end
end
require("hotcharge").set("parent2", 2)
local rows = assert_hottest("dive", function() dive(1e4) end)
assert(math.abs(rows.dive.charge / rows["[outer frames]"].charge - 127) < 5)

local function overflow() return 1 + overflow() end
support.assert_error("stack overflow", overflow)
