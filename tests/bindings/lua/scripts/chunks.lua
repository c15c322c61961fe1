-- The objects of collected chunks are dropped, and one that is still hot is kept.
local hotcharge = require "hotcharge"
local support = require "support"
hotcharge.set("halflife", 0)

local function kilobytes()
  collectgarbage()
  return collectgarbage("count")
end

-- Each sample finds sixty chunks that are new.
local function nest(depth)
  if depth == 0 then return support.spin(0.004) end
  load("local nest, depth = ... nest(depth)")(nest, depth - 1)
end

load("for _ = 1, 1e7 do end", "=gone")()
local before = kilobytes()
for _ = 1, 200 do
  nest(60)
  collectgarbage()
end
assert(kilobytes() - before < 500, "objects pile up")

for _, row in ipairs(hotcharge.top(1000)) do
  if row.file == "gone" then return assert(row.func == nil, "a chunk was kept alive") end
end
error("a hot chunk was forgotten")
