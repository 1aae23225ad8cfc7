#pragma once

#include "access/sigv4.h"
#include "base/digest.h"
#include "http/message.h"

namespace nilas::api::s3 {

/// Takes the aws-chunked framing off a body, without copying it. A piece is handed out before its chunk's signature
/// is checked, so nothing may be kept until the end is reached.
class AwsChunkedReader {
 public:
  /// `signatures` is null when the chunks are not signed.
  AwsChunkedReader(http::Source source, access::ChunkSignatures* signatures);

  /// Empty at the end. Throws `invalid`, `incomplete_body` or `bad_signature`.
  std::string_view next();
  /// Once the end is reached.
  [[nodiscard]] const Headers& trailers() const { return trailers_; }

 private:
  std::string_view take(std::size_t most);
  std::string read_line();
  void begin_chunk();
  void check_chunk();
  void read_trailers();

  http::Source source_;
  access::ChunkSignatures* signatures_;
  std::string_view unread_;
  Hasher chunk_hash_{Algorithm::sha256};
  std::string chunk_signature_;
  std::int64_t left_in_chunk_ = 0;
  bool in_chunk_ = false;
  bool ended_ = false;
  Headers trailers_;
};

}  // namespace nilas::api::s3
