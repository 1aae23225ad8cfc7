#pragma once

#include "http/message.h"
#include "http/socket.h"

namespace nilas::http {

struct ReplyMode {
  bool head_only = false;
  bool keep_alive = false;
};

void write_response(Socket& socket, const Response& response, ReplyMode mode);

}  // namespace nilas::http
