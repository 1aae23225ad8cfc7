#pragma once

#include "remote/s3_client.h"

namespace nilas::remote {

struct S3Listed {
  /// A common prefix ends with the delimiter, and has no size or time.
  std::string key;
  std::int64_t size = 0;
  std::int64_t modified_ms = 0;
};

/// Nothing when there is no such object.
std::optional<Reply> head_object(S3Client& client, const S3Address& address);
std::optional<std::int64_t> size_of(S3Client& client, const S3Address& address);
/// All whose keys start with that of `prefix`.
void list_objects(S3Client& client, const S3Address& prefix, std::string_view delimiter,
                  const std::function<void(S3Listed)>& visit);
/// Of the objects and folders directly under `folder`, whose key ends with a slash or is empty.
std::vector<std::string> names_in(S3Client& client, const S3Address& folder);
void delete_objects(S3Client& client, const std::string& bucket, std::span<const std::string> keys);
/// Aborts the multipart uploads under a prefix that were begun before a time.
void abort_uploads(S3Client& client, const S3Address& prefix, std::int64_t begun_before_ms);

/// A multipart upload. It is aborted unless it is completed.
class S3Upload {
 public:
  S3Upload(S3Client& client, S3Address address, Headers headers = {});
  S3Upload(const S3Upload&) = delete;
  S3Upload& operator=(const S3Upload&) = delete;
  ~S3Upload();

  /// Each gives the ETag of a part. `call` has the body and its headers. Numbers start at 1. Thread-safe.
  [[nodiscard]] std::string put_part(std::size_t number, S3Call call) const;
  [[nodiscard]] std::string copy_part(std::size_t number, const S3Address& source, std::int64_t offset,
                                      std::int64_t length) const;
  /// `size` is that of the whole.
  void complete(std::span<const std::string> etags, std::int64_t size);

 private:
  S3Client& client_;
  S3Address address_;
  /// Empty once it is completed.
  std::string id_;
};

/// The header that names the source of a copy.
Headers::value_type copy_source(const S3Address& source);

}  // namespace nilas::remote
