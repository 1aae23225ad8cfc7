#include "http/request_reader.h"

#include <array>
#include <cstring>

#include <boost/beast/http/basic_parser.hpp>

#include "base/limits.h"
#include "base/text.h"

namespace nilas::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using Text = beast::string_view;

constexpr std::size_t resting_buffer_bytes = 8 * limits::kib;
constexpr std::size_t streaming_buffer_bytes = 256 * limits::kib;
constexpr std::uint64_t skippable_body_bytes = limits::mib;
constexpr std::int64_t linger_seconds = 10;

}  // namespace

/// Keeps the head, and points at each piece of the body where it lies in the buffer.
class RequestReader::Parser final : public beast::http::basic_parser<true> {
 public:
  Parser() {
    header_limit(limits::header_bytes);
    body_limit(boost::none);
    request.headers.reserve(16);
  }

  Request request;
  std::string target;
  std::string_view piece;
  /// Such a client expects no interim reply, and no open connection unless it is told of one.
  bool is_http_1_0 = false;
  /// So much more of the body must come by then.
  std::size_t owed_bytes = 0;
  Deadline deadline;

 private:
  void on_request_impl(beast::http::verb /*verb*/, Text method, Text request_target, int version,
                       error_code& /*error*/) override {
    is_http_1_0 = version == 10;
    request.method = method;
    target = request_target;
  }
  void on_field_impl(beast::http::field /*field*/, Text name, Text value, error_code& /*error*/) override {
    request.headers.emplace_back(to_lower(name), value);
  }
  std::size_t on_body_impl(Text body, error_code& /*error*/) override {
    piece = body;
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text body, error_code& error) override {
    return on_body_impl(body, error);
  }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, error_code& /*error*/) override {}
  void on_trailer_field_impl(beast::http::field /*field*/, Text /*name*/, Text /*value*/,
                             error_code& /*error*/) override {}
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, error_code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

RequestReader::RequestReader(Socket& socket) : socket_(socket) {}

RequestReader::~RequestReader() = default;

bool RequestReader::wait() {
  if (begin_ < end_) return true;
  resize(resting_buffer_bytes);
  return fill(after_seconds(limits::idle_seconds));
}

Request RequestReader::read() {
  parser_ = std::make_unique<Parser>();
  const Deadline deadline = after_seconds(limits::header_seconds);
  while (!parser_->is_header_done()) advance(deadline);

  Request request = std::move(parser_->request);
  const std::string_view target = parser_->target;
  if (!target.starts_with('/')) refuse("The request's path must start with a slash");
  const std::size_t mark = target.find('?');
  request.path = target.substr(0, mark);
  if (mark != std::string_view::npos) request.query = parse_parameters(target.substr(mark + 1));
  for (const auto& [name, value] : request.headers) {
    if (name == "transfer-encoding" && !equals_ignoring_case(value, "chunked")) {
      refuse("The only transfer encoding served is chunked");
    }
  }
  if (!parser_->chunked()) {
    request.content_length = std::min<std::uint64_t>(parser_->content_length().value_or(0), INT64_MAX);
  }
  request.tls = socket_.tls();
  request.body = [this] { return next_body_piece(); };
  owes_continue_ = !parser_->is_http_1_0 && equals_ignoring_case(request.header("expect").value_or(""), "100-continue");
  return request;
}

bool RequestReader::finish() {
  if (broken_ || !parser_->keep_alive() || parser_->is_http_1_0) return false;
  // Some clients take a final reply in place of "100 Continue" for the answer to their next request too.
  if (owes_continue_) return false;
  if (parser_->is_done()) return true;
  if (parser_->content_length_remaining().value_or(UINT64_MAX) > skippable_body_bytes) return false;
  while (!next_body_piece().empty()) {
  }
  return true;
}

void RequestReader::linger() {
  socket_.finish_writing();
  const Deadline deadline = after_seconds(linger_seconds);
  resize(streaming_buffer_bytes);
  while (socket_.read(buffer_, deadline) > 0) {
  }
}

std::string_view RequestReader::next_body_piece() {
  if (std::exchange(owes_continue_, false)) {
    socket_.write(std::array<std::string_view, 1>{"HTTP/1.1 100 Continue\r\n\r\n"});
  }
  if (parser_->is_done()) return {};
  const std::uint64_t left = parser_->content_length_remaining().value_or(streaming_buffer_bytes);
  resize(std::clamp<std::size_t>(left, buffer_.size(), streaming_buffer_bytes));
  parser_->piece = {};
  if (parser_->owed_bytes == 0) {
    parser_->owed_bytes = limits::body_progress_bytes;
    parser_->deadline = after_seconds(limits::idle_seconds);
  }
  while (parser_->piece.empty() && !parser_->is_done()) advance(parser_->deadline);
  parser_->owed_bytes -= std::min(parser_->owed_bytes, parser_->piece.size());
  return parser_->piece;
}

void RequestReader::advance(Deadline deadline) {
  broken_ = true;
  error_code error = beast::http::error::need_more;
  if (begin_ < end_) begin_ += parser_->put(boost::asio::const_buffer(&buffer_[begin_], end_ - begin_), error);
  if (error == beast::http::error::header_limit ||
      (error == beast::http::error::need_more && end_ - begin_ >= limits::header_bytes)) {
    fail(ErrorKind::too_large, "The request's headers are over the limit of {} bytes", limits::header_bytes);
  }
  if (error == beast::http::error::need_more) {
    if (!fill(deadline)) fail(ErrorKind::incomplete_body, "The connection ended before the request did");
  } else if (error) {
    refuse("This is not a valid HTTP request: {}", error.message());
  }
  broken_ = false;
}

bool RequestReader::fill(Deadline deadline) {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size()) resize(2 * buffer_.size());
  const std::size_t count = socket_.read(std::span(buffer_).subspan(end_), deadline);
  end_ += count;
  return count > 0;
}

void RequestReader::resize(std::size_t capacity) {
  if (capacity == buffer_.size()) return;
  std::string resized;
  resized.resize_and_overwrite(capacity, [&](char* bytes, std::size_t /*size*/) {
    end_ = buffer_.copy(bytes, std::min(capacity, end_ - begin_), begin_);
    return capacity;
  });
  begin_ = 0;
  buffer_.swap(resized);
}

}  // namespace nilas::http
