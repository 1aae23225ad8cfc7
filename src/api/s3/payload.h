#pragma once

#include <map>

#include "api/s3/aws_chunked.h"
#include "api/s3/object_call.h"

namespace nilas::api::s3 {

/// A request's body without its framing, checked against its length, its signature and every checksum that came with
/// it.
class Payload {
 public:
  /// What a request's x-amz-checksum-* headers describe.
  enum class ChecksumsOf : std::uint8_t { body, object };

  /// Throws `too_large` at once for a body that is declared over the limit.
  Payload(ObjectCall& call, std::int64_t limit_bytes, ChecksumsOf checksums_of = ChecksumsOf::body);

  /// Empty at the end, which is reached only if every check passes. A piece is valid until the next call.
  std::string_view next();
  std::string read_all();
  /// Writes it all to storage, with its MD5 for an ETag unless the request has x-nilas-no-md5.
  storage::StagedContent stage(storage::ObjectStore& store, const std::optional<storage::ObjectKey>& target);

  /// Once the end is reached: the checksums that were verified, by header name.
  [[nodiscard]] const StringMap& checksums() const { return checksums_; }

 private:
  void choose_framing(ObjectCall& call);
  void hash_with(Algorithm algorithm) { hashers_.try_emplace(algorithm, algorithm); }
  void check_size(std::int64_t size) const;
  void verify();

  http::Request& request_;
  std::int64_t limit_bytes_;
  std::optional<AwsChunkedReader> chunked_;
  std::optional<std::int64_t> declared_size_;
  std::int64_t size_ = 0;
  /// In hex; empty when the signature does not cover the whole.
  std::string signed_sha256_;
  StringMap checksums_;
  std::vector<std::string> promised_trailers_;
  std::map<Algorithm, Hasher> hashers_;
  std::map<Algorithm, std::string> digests_;
};

}  // namespace nilas::api::s3
