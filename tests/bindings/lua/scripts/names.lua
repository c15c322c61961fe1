-- Functions are named, and told apart.
local support = require "support"
local assert_hottest = support.assert_hottest

function global_one() for _ = 1, 1e5 do end end
local row = assert_hottest("global_one", global_one).global_one
assert(row.func == global_one and row.line == 5 and row.file == arg[0])
assert(row.charge > 0 and row.share > 0.5 and row.share <= 1)

local function local_one() for _ = 1, 1e5 do end end
assert_hottest("local_one", function() local_one() end)
local nameless = load("\nreturn function() for _ = 1, 1e5 do end end", "=nameless")()
assert_hottest("nameless:2", function() pcall(nameless) end)

local function count_rows(name, work)
  local _, rows = support.profile(work, 0.2)
  local count = 0
  for _, each in ipairs(rows) do count = count + (each.name == name and 1 or 0) end
  return count
end
local function call(callee) callee() end

assert(count_rows("callee", function()
  call(function() for _ = 1, 1e5 do end end)
  collectgarbage()
end) == 1, "closures of one prototype are apart")

local left, right = function() for _ = 1, 1e5 do end end, function() for _ = 1, 1e5 do end end
assert(count_rows("callee", function() call(left) call(right) end) == 2, "one line is one object")

local source = "return function() for _ = 1, 1e5 do end end"
left, right = load(source, "=same")(), load(source, "=same")()
assert(count_rows("callee", function() call(left) call(right) end) == 2, "one name is one chunk")
