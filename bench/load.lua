-- Makes wrk send the requests of a file in order. Arguments: FILE cycle|once. load.py writes the file.
local ffi = require("ffi")
ffi.cdef("int getpid(void); int kill(int, int);")
local SIGINT = 2

local heads, bodies, cycle = {}, {}, false
-- wrk asks for one request before it starts, and does not send it.
local sent = -1

function init(args)
  local file = assert(io.open(args[1], "rb"))
  cycle = args[2] == "cycle"
  for line in file:lines() do
    local head_bytes, body_bytes = line:match("(%d+) (%S+)")
    heads[#heads + 1] = file:read(tonumber(head_bytes))
    bodies[#heads] = body_bytes == "same" and bodies[#heads - 1] or file:read(tonumber(body_bytes)) or ""
  end
end

function request()
  sent = sent + 1
  if sent > #heads and not cycle then
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT)
    return "\r\n"
  end
  local index = (sent - 1) % #heads + 1
  return heads[index] .. bodies[index]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format("%d %d %d %d %d %d", summary.requests, summary.duration, summary.bytes, latency:percentile(50),
    latency:percentile(99), errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
