#include "http/listener.h"

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::http {
namespace {

struct Endpoint {
  std::string host;
  std::string port;
};

Endpoint parse_endpoint(std::string_view address, std::string_view flag) {
  const std::size_t colon = address.rfind(':');
  std::string_view host = colon == std::string_view::npos ? "" : address.substr(0, colon);
  const std::string_view port = address.substr(colon + 1);
  const std::int64_t number = parse_integer(port).value_or(-1);
  if (number < 0 || number > UINT16_MAX || host.contains('/')) {
    refuse("Cannot listen on '{}': give {} a HOST:PORT, such as 127.0.0.1:8181", address, flag);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host.empty() ? "127.0.0.1" : host), std::string(port)};
}

Endpoint describe(const sockaddr_storage& address, socklen_t length) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(reinterpret_cast<const sockaddr*>(&address), length, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), port.data()};
}

Descriptor bind_to(std::string_view address, std::string_view flag) {
  const Endpoint endpoint = parse_endpoint(trim(address), flag);
  // Java resolves "localhost" to IPv4 first, whatever the system prefers.
  const addrinfo hints{.ai_flags = AI_NUMERICSERV,
                       .ai_family = endpoint.host == "localhost" ? AF_INET : AF_UNSPEC,
                       .ai_socktype = SOCK_STREAM};
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(nullptr, freeaddrinfo);
  if (const int code = ::getaddrinfo(endpoint.host.c_str(), endpoint.port.c_str(), &hints, std::out_ptr(found))) {
    refuse("Cannot listen on {}: {}. Choose another address with {}.", address, gai_strerror(code), flag);
  }
  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    const int code = errno;
    refuse("Cannot listen on {}: {}. {} another address with {}.", address, std::generic_category().message(code),
           code == EADDRINUSE ? "Stop the program that uses this port, or choose" : "Choose", flag);
  }
  return socket;
}

}  // namespace

Listener::Listener(std::string_view address, std::string_view flag) : socket_(bind_to(address, flag)) {
  sockaddr_storage bound{};
  socklen_t length = sizeof bound;
  if (::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&bound), &length) != 0) fail_errno("listen on", address);
  auto [host, port] = describe(bound, length);
  is_loopback_ = host.starts_with("127.") || host == "::1";
  if (host == "0.0.0.0") host = "127.0.0.1";
  if (host == "::") host = "::1";
  local_address_ = host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Listener::Accepted Listener::accept() const {
  sockaddr_storage peer{};
  socklen_t length = sizeof peer;
  Descriptor socket(::accept4(socket_.get(), reinterpret_cast<sockaddr*>(&peer), &length, SOCK_CLOEXEC));
  std::string host = socket ? describe(peer, length).host : "";
  return {std::move(socket), std::move(host)};
}

void Listener::interrupt() const {
  ::shutdown(socket_.get(), SHUT_RDWR);
}

}  // namespace nilas::http
