#include "http/response_writer.h"

#include <algorithm>
#include <array>

#include <boost/beast/http/status.hpp>
#include <fmt/format.h>

#include "base/clock.h"

namespace nilas::http {
namespace {

const std::string& date() {
  thread_local std::int64_t second = 0;
  thread_local std::string text;
  if (const std::int64_t now = now_ms(); now / 1000 != second) {
    second = now / 1000;
    text = http_time(now);
  }
  return text;
}

bool allows_body(int status) {
  return status != 204 && status != 304;
}

std::optional<std::int64_t> body_length(const Response& response) {
  if (response.length || response.stream) return response.length;
  std::int64_t length = 0;
  for (const auto& piece : response.pieces) length += std::ssize(*piece);
  return length;
}

std::string format_head(const Response& response, std::optional<std::int64_t> length, bool keep_alive) {
  namespace beast_http = boost::beast::http;
  const std::string_view reason = beast_http::obsolete_reason(beast_http::int_to_status(response.status));
  std::string head;
  head.reserve(512);
  fmt::format_to(std::back_inserter(head), "HTTP/1.1 {} {}\r\nDate: {}\r\n", response.status, reason, date());
  for (const auto& [name, value] : response.headers) {
    const std::size_t start = head.size();
    head.append(name).append(": ").append(value);
    std::ranges::replace_if(
        std::span(head).subspan(start), [](char c) { return c == '\r' || c == '\n' || c == 0; }, ' ');
    head += "\r\n";
  }
  if (allows_body(response.status)) {
    head += length ? fmt::format("Content-Length: {}\r\n", *length) : "Transfer-Encoding: chunked\r\n";
  }
  head += keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
  return head;
}

void write_chunk(Socket& socket, std::string_view bytes) {
  const std::string size = fmt::format("{:x}\r\n", bytes.size());
  socket.write(std::array<std::string_view, 3>{size, bytes, "\r\n"});
}

}  // namespace

void write_response(Socket& socket, const Response& response, ReplyMode mode) {
  const std::optional<std::int64_t> length = body_length(response);
  const std::string head = format_head(response, length, mode.keep_alive);
  std::vector<std::string_view> first{head};
  if (mode.head_only || !allows_body(response.status)) {
    socket.write(first);
  } else if (length) {
    for (const auto& piece : response.pieces) first.emplace_back(*piece);
    if (response.stream) first.push_back(response.stream());
    socket.write(first);
    if (!response.stream || first.back().empty()) return;
    for (std::string_view piece = response.stream(); !piece.empty(); piece = response.stream())
      socket.write({&piece, 1});
  } else {
    socket.write(first);
    for (const auto& piece : response.pieces) {
      if (!piece->empty()) write_chunk(socket, *piece);
    }
    for (std::string_view piece = response.stream(); !piece.empty(); piece = response.stream())
      write_chunk(socket, piece);
    write_chunk(socket, "");
  }
}

}  // namespace nilas::http
