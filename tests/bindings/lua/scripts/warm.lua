-- Says why work() fired. With an argument, it starts warm from that list.
local hotcharge = require "hotcharge"

local function work()
  for _ = 1, 1e6 do end
end

hotcharge.set("cost", 5)
hotcharge.on_trigger(function(hot, details)
  if hot == work then print(details.cause) end
end)
if arg[1] then assert(hotcharge.warm_start(arg[1])) end
repeat work() until os.clock() > 0.2
