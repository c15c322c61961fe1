-- A compile's handle: its outcomes, its time, and its going cold.
local hotcharge = require "hotcharge"
local support = require "support"
local assert_error, spin = support.assert_error, support.spin

assert_error("function expected", hotcharge.compile_begin, 1)

local declined = hotcharge.compile_begin(spin)
assert_error("not finished", declined.free, declined)
declined:decline("too large")
assert_error("declined or freed", declined.finish, declined)

local abandoned
pcall(function()
  local compile <close> = hotcharge.compile_begin(spin)
  abandoned = compile
  error("the compiler failed")
end)
assert_error("declined or freed", abandoned.finish, abandoned)

local compile = hotcharge.compile_begin(spin)
spin(0.1) -- the compiler's time
compile:finish()
assert(hotcharge.stats(spin).interpreted_ms < 30)
assert_error("already finished", compile.decline, compile)
spin(0.1)
assert(compile:time() > 50 and hotcharge.stats(spin).compiled_ms > 50)
compile:free()
assert_error("declined or freed", compile.time, compile)

-- A finished compile outlives the script's hold on it.
local function idle() end
local notices = {}
assert_error("function or nil", hotcharge.on_cold, 1, 1)
assert_error("number expected", hotcharge.on_cold, print)
assert_error("above 0", hotcharge.on_cold, print, -1)
hotcharge.on_cold(function(cold, handle)
  notices[#notices + 1] = cold
  handle:free()
end, 0.05)
hotcharge.compile_begin(idle):finish()
collectgarbage()
repeat spin(0.05) until #notices > 0 or os.clock() > 5
assert(#notices == 1 and notices[1] == idle)
hotcharge.on_cold(nil)
