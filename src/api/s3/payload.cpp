#include "api/s3/payload.h"

#include <algorithm>

#include "api/s3/checksums.h"
#include "base/text.h"

namespace nilas::api::s3 {

Payload::Payload(ObjectCall& call, std::int64_t limit_bytes, ChecksumsOf checksums_of)
    : request_(call.request()), limit_bytes_(limit_bytes), declared_size_(request_.content_length) {
  choose_framing(call);
  check_size(declared_size_.value_or(0));
  // MD5 is most of the cost of a large upload, and our own client has no use for it.
  if (!request_.header("x-nilas-no-md5") || request_.header("content-md5")) hash_with(Algorithm::md5);
  if (!signed_sha256_.empty()) hash_with(Algorithm::sha256);
  if (checksums_of == ChecksumsOf::body) checksums_ = checksum_headers(request_.headers);
  for (const auto& [name, value] : checksums_) hash_with(algorithm_of(name));
  for (const std::string_view name : split(request_.header("x-amz-trailer").value_or(""), ',')) {
    hash_with(algorithm_of(promised_trailers_.emplace_back(to_lower(trim(name)))));
  }
}

void Payload::choose_framing(ObjectCall& call) {
  const std::string_view form = call.transfer.payload;
  const bool says_chunked = request_.header("content-encoding").value_or("").contains("aws-chunked");
  if (form == "STREAMING-AWS4-HMAC-SHA256-PAYLOAD" || form == "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER") {
    chunked_.emplace(request_.body, &call.transfer.chunk_signatures);
  } else if (form == "STREAMING-UNSIGNED-PAYLOAD-TRAILER" || (form == access::unsigned_payload && says_chunked)) {
    chunked_.emplace(request_.body, nullptr);
  } else if (form != access::unsigned_payload) {
    if (says_chunked || from_hex(form).value_or("").size() != digest_bytes(Algorithm::sha256)) {
      refuse(
          "x-amz-content-sha256 must be the body's SHA-256 in hex, UNSIGNED-PAYLOAD or, for an aws-chunked body, "
          "one of the STREAMING values of SigV4");
    }
    signed_sha256_ = to_lower(form);
  }
  if (!chunked_) return;
  declared_size_ = request_.header("x-amz-decoded-content-length").transform([](std::string_view text) {
    const std::int64_t size = parse_integer(text).value_or(-1);
    if (size < 0) refuse("x-amz-decoded-content-length must be a number of bytes");
    return size;
  });
}

std::string_view Payload::next() {
  const std::string_view piece = chunked_ ? chunked_->next() : request_.body();
  size_ += std::ssize(piece);
  check_size(size_);
  for (auto& [algorithm, hasher] : hashers_) hasher.update(piece);
  if (piece.empty() && digests_.empty()) verify();
  return piece;
}

std::string Payload::read_all() {
  return http::read_all([this] { return next(); }, limit_bytes_);
}

storage::StagedContent Payload::stage(storage::ObjectStore& store, const std::optional<storage::ObjectKey>& target) {
  storage::ContentWriter writer(store, target);
  for (std::string_view piece = next(); !piece.empty(); piece = next()) writer.append(piece);
  return std::move(writer).finish(digests_.contains(Algorithm::md5) ? std::optional(to_hex(digests_.at(Algorithm::md5)))
                                                                    : std::nullopt);
}

void Payload::check_size(std::int64_t size) const {
  if (size > limit_bytes_)
    fail(ErrorKind::too_large, "The body of this request can have {} bytes at most", limit_bytes_);
}

void Payload::verify() {
  if (size_ != declared_size_.value_or(size_)) {
    fail(ErrorKind::incomplete_body, "The body has {} bytes, not the {} that were declared", size_,
         declared_size_.value_or(0));
  }
  for (auto& [algorithm, hasher] : hashers_) digests_.emplace(algorithm, hasher.finish());
  if (!signed_sha256_.empty())
    check_checksum("x-amz-content-sha256", signed_sha256_, to_hex(digests_.at(Algorithm::sha256)));
  if (const std::optional<std::string_view> md5 = request_.header("content-md5")) {
    check_checksum("Content-MD5", *md5, to_base64(digests_.at(Algorithm::md5)));
  }
  const auto check = [&](const std::string& name, const std::string& value) {
    check_checksum(name, value, to_base64(digests_.at(algorithm_of(name))));
  };
  for (const auto& [name, value] : checksums_) check(name, value);
  for (const auto& [name, value] : chunked_ ? chunked_->trailers() : Headers{}) {
    if (std::erase(promised_trailers_, name) == 0) refuse("The trailer {} was not announced in x-amz-trailer", name);
    check(name, value);
    if (is_checksum_header(name)) checksums_[name] = value;
  }
  if (!promised_trailers_.empty()) {
    fail(ErrorKind::incomplete_body, "The body ends without its trailer {}", promised_trailers_.front());
  }
}

}  // namespace nilas::api::s3
