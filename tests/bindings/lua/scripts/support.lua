-- What the scripts share. It does not load the module until it has to.
local support = {}

function support.spin(seconds)
  local deadline = os.clock() + seconds
  repeat
    for _ = 1, 1e5 do end
  until os.clock() >= deadline
end

-- Repeats `work` for some CPU time. Returns the rows of top() by name, and in order.
function support.profile(work, seconds)
  local hotcharge = require "hotcharge"
  hotcharge.set("halflife", 0)
  hotcharge.reset()
  local deadline = os.clock() + (seconds or 0.1)
  repeat work() until os.clock() >= deadline
  local rows, by_name = hotcharge.top(1000), {}
  for _, row in ipairs(rows) do by_name[row.name] = row end
  return by_name, rows
end

function support.assert_hottest(name, work)
  local by_name, rows = support.profile(work)
  local hottest = rows[1] and rows[1].name
  if hottest ~= name then error(("the hottest is %s, not %s"):format(hottest, name), 2) end
  return by_name
end

function support.assert_error(part, ...)
  local ok, message = pcall(...)
  if ok or not message:find(part, 1, true) then
    error(("no %q in: %s"):format(part, message), 2)
  end
end

return support
