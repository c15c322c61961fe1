-- Time in a coroutine goes to its own functions, however and whenever it was made.
local support = require "support"
local spin, assert_hottest = support.spin, support.assert_hottest

local function generator()
  while true do
    spin(0.005)
    coroutine.yield()
  end
end
local early_resume, early_wrap = coroutine.resume, coroutine.wrap
local early_thread, early_wrapped = coroutine.create(generator), coroutine.wrap(generator)
early_wrapped()

coroutine.wrap(function()
  require "hotcharge"
  assert_hottest("support.spin", function() spin(0.005) end)
end)()

assert_hottest("support.spin", early_wrapped)
assert_hottest("support.spin", early_wrap(generator))
assert_hottest("support.spin", function() early_resume(early_thread) end)

function resumer() coroutine.wrap(generator)() end
local rows = assert_hottest("support.spin", function() coroutine.resume(coroutine.create(resumer)) end)
assert(rows.resumer and rows["[wrapped coroutine]"], "the stack stops short of the resumer")

local function with_slow_close(body)
  return function()
    local _ <close> = setmetatable({}, {__close = function() spin(0.005) end})
    body("failed")
  end
end
assert_hottest("support.spin", function() assert(not pcall(coroutine.wrap(with_slow_close(error)))) end)
assert_hottest("support.spin", function()
  local thread = coroutine.create(with_slow_close(coroutine.yield))
  coroutine.resume(thread)
  assert(coroutine.close(thread))
end)

local weak = setmetatable({}, {__mode = "k"})
support.profile(function()
  local thread = coroutine.create(function() pcall(coroutine.wrap(error)) coroutine.yield() end)
  weak[thread] = true
  coroutine.resume(thread)
end, 0.3)
collectgarbage()
assert(next(weak) == nil, "a coroutine was kept alive")
