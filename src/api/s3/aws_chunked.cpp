#include "api/s3/aws_chunked.h"

#include "base/limits.h"
#include "base/text.h"

namespace nilas::api::s3 {
namespace {

constexpr std::size_t line_bytes = 256;
constexpr std::size_t trailer_bytes = 8 * limits::kib;
constexpr std::string_view signature_extension = ";chunk-signature=";

[[noreturn]] void malformed(std::string_view problem) {
  refuse("The aws-chunked body is malformed: {}", problem);
}

}  // namespace

AwsChunkedReader::AwsChunkedReader(http::Source source, access::ChunkSignatures* signatures)
    : source_(std::move(source)), signatures_(signatures) {}

std::string_view AwsChunkedReader::next() {
  if (left_in_chunk_ == 0 && !ended_) {
    if (std::exchange(in_chunk_, true)) {
      if (!read_line().empty()) malformed("a chunk is longer than it says");
      check_chunk();
    }
    begin_chunk();
  }
  if (ended_) return {};
  const std::string_view piece = take(left_in_chunk_);
  left_in_chunk_ -= std::ssize(piece);
  if (signatures_ != nullptr) chunk_hash_.update(piece);
  return piece;
}

std::string_view AwsChunkedReader::take(std::size_t most) {
  if (unread_.empty()) unread_ = source_();
  if (unread_.empty()) fail(ErrorKind::incomplete_body, "The aws-chunked body ends before its last chunk");
  const std::string_view piece = unread_.substr(0, most);
  unread_.remove_prefix(piece.size());
  return piece;
}

std::string AwsChunkedReader::read_line() {
  std::string line;
  while (!line.ends_with("\r\n")) {
    if (line.size() >= line_bytes) malformed("a chunk does not start or end where it should");
    line += take(1);
  }
  line.resize(line.size() - 2);
  return line;
}

void AwsChunkedReader::begin_chunk() {
  const std::string line = read_line();
  const std::size_t extension = line.find(signature_extension);
  left_in_chunk_ = parse_integer(std::string_view(line).substr(0, extension), 16).value_or(-1);
  if (left_in_chunk_ < 0) malformed("a chunk does not start with its size");
  chunk_signature_ = extension == std::string::npos ? "" : line.substr(extension + signature_extension.size());
  if (left_in_chunk_ > 0) return;
  check_chunk();
  read_trailers();
  ended_ = true;
}

void AwsChunkedReader::check_chunk() {
  if (signatures_ != nullptr) signatures_->check_chunk(chunk_hash_.finish(), chunk_signature_);
}

void AwsChunkedReader::read_trailers() {
  std::string text(unread_);
  text += http::read_all(source_, trailer_bytes);
  if (text.size() > trailer_bytes) malformed("there is data after the last chunk");
  std::string signed_text;
  std::string_view signature;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) malformed("there is data after the last chunk");
    const std::string name = to_lower(trim(line.substr(0, colon)));
    const std::string_view value = trim(line.substr(colon + 1));
    if (name == "x-amz-trailer-signature") {
      signature = value;
    } else {
      trailers_.emplace_back(name, value);
      signed_text.append(name).append(":").append(value).append("\n");
    }
  }
  if (signatures_ != nullptr && !trailers_.empty()) signatures_->check_trailers(signed_text, signature);
}

}  // namespace nilas::api::s3
