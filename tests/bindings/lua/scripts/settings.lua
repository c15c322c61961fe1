-- Settings, starting and stopping.
local hotcharge = require "hotcharge"
local support = require "support"
local assert_error = support.assert_error

assert(hotcharge.get("frames") == 1 and hotcharge.get("watermark") == 0.09)
hotcharge.set("watermark", 0.5)
assert_error("above 0 and at most 1", hotcharge.set, "watermark", 2)
assert_error("above 0 and at most 1", hotcharge.set, "watermark", 0 / 0)
assert_error("number expected", hotcharge.set, "watermark", "high")
assert(hotcharge.get("watermark") == 0.5)
assert_error('no setting "nothing"', hotcharge.get, "nothing")
assert_error("is a path", hotcharge.set, "jitlog", "file")
assert_error("while sampling", hotcharge.set, "hz", 100)
assert_error("0 or more", hotcharge.top, -1)
assert_error("function or nil", hotcharge.on_trigger, 1)

assert(hotcharge.start() == false)
support.spin(0.05)
assert(hotcharge.stop() == true and hotcharge.stop() == false)
assert(#hotcharge.top(0) == 0 and #hotcharge.top(1) == 1 and #hotcharge.top(math.maxinteger) > 1)
hotcharge.set("hz", 200)
hotcharge.reset()
support.spin(0.05)
assert(#hotcharge.top() == 0)
assert(hotcharge.start() == true)
support.spin(0.05)
assert(hotcharge.top()[1].func == support.spin)
