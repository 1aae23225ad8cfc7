#include "http/server.h"

#include <algorithm>

#include <sys/resource.h>

#include "base/limits.h"
#include "base/log.h"
#include "http/request_reader.h"
#include "http/response_writer.h"

namespace nilas::http {
namespace {

/// For a request that cannot reach the handler, and so has no protocol.
void send_refusal(Socket& socket, const Error& error) {
  Response response = text_response(status_of(error.kind()), "text/plain", std::string(error.what()) + '\n');
  if (error.kind() == ErrorKind::overloaded) response.set("Retry-After", "1");
  write_response(socket, response, {});
}

/// A connection may need a file or two besides its socket, and a write must never fail for want of one.
std::size_t most_connections() {
  constexpr rlim_t other_files = 256;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<std::size_t>((std::max(files.rlim_cur, other_files) - other_files) / 3, 16, limits::connections);
}

void turn_away(int fd) {
  try {
    Socket socket(fd);
    send_refusal(socket, Error(ErrorKind::overloaded, "The server has too many connections; try again shortly"));
  } catch (const Error& error) {
    log::at(log::Level::debug, "{}", error.what());
  }
}

std::optional<Request> read_or_refuse(RequestReader& reader, Socket& socket) {
  try {
    return reader.read();
  } catch (const Error& error) {
    send_refusal(socket, error);
    return std::nullopt;
  }
}

void converse(Connections::Connection& connection, TlsIdentity* tls, const Handler& handler) {
  Socket socket(connection.accepted.socket.get());
  RequestReader reader(socket);
  if (tls != nullptr && !socket.start_tls(tls->context().get(), after_seconds(limits::header_seconds))) {
    send_refusal(socket, Error(ErrorKind::invalid, "This port speaks TLS: use https:// in the address"));
    reader.linger();
    return;
  }
  for (bool keep_alive = true; keep_alive;) {
    if (!reader.wait()) return;
    connection.in_request = true;
    std::optional<Request> request = read_or_refuse(reader, socket);
    keep_alive = false;
    if (request) {
      request->peer = connection.accepted.peer;
      const Response response = handler(*request);
      keep_alive = reader.finish() && !connection.stopping;
      write_response(socket, response, {.head_only = request->method == "HEAD", .keep_alive = keep_alive});
    }
    connection.in_request = false;
    if (connection.stopping) return;
  }
  reader.linger();
}

}  // namespace

Server::Server(const Listener& listener, TlsIdentity* tls, Handler handler)
    : connections_(
          listener, most_connections(),
          [tls, serve = std::move(handler)](Connections::Connection& connection) { converse(connection, tls, serve); },
          turn_away) {}

}  // namespace nilas::http
