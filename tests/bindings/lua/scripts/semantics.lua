-- Prints what the coroutine and hook functions do, which the module must not change.
local function try(...) print(pcall(...)) end
local function failing_close()
  local _ <close> = setmetatable({}, {__close = function() error("in close") end})
  coroutine.yield(1, nil)
  error("in body")
end

local thread = coroutine.create(function(...) return coroutine.yield(...) end)
for _ = 1, 3 do try(coroutine.resume, thread, 1, nil, 3) end
try(coroutine.resume, coroutine.running())
try(coroutine.resume, coroutine.create(error), 5)
for _, name in ipairs {"resume", "wrap", "close"} do
  try(coroutine[name], 1)
  try(coroutine[name])
end
try(coroutine.close, coroutine.running())

local wrapped = coroutine.wrap(failing_close)
for _ = 1, 3 do try(function() print(wrapped()) end) end
try(coroutine.wrap(error), 5)
thread = coroutine.create(failing_close)
coroutine.resume(thread)
try(coroutine.close, thread)
local function nest() return coroutine.wrap(nest)() end
print(select(2, pcall(nest)):match("C stack overflow"))
print(xpcall(function() coroutine.wrap(error)("traced") end, debug.traceback))

local events = {}
local function note(event, line) events[#events + 1] = event .. (line or "") end
try(debug.gethook)
try(debug.sethook, note)
debug.sethook(note, "crl", 1000)
local hook, mask, count = debug.gethook()
debug.sethook()
print(hook == note, mask, count, table.concat(events, " "))
debug.sethook(thread, note, "l")
print(debug.gethook(thread) == note, debug.gethook())
