#pragma once

#include "api/s3/object_call.h"
#include "catalog/warehouse/keys.h"

namespace nilas::api::s3 {

bool is_copy(const RequestHead& request);
http::Response copy_result(const char* root_name, std::string_view etag);

/// The object that x-amz-copy-source names, in any bucket.
class CopySource {
 public:
  /// Throws unless it exists, the caller may read it, and it meets the request's conditions.
  explicit CopySource(const ObjectCall& call);

  [[nodiscard]] const catalog::Object& object() const { return shown_.object; }
  [[nodiscard]] std::string read_all(std::size_t limit_bytes) const;
  [[nodiscard]] storage::StagedContent stage_whole() const;
  /// That of x-amz-copy-source-range, with its MD5 for an ETag.
  [[nodiscard]] storage::StagedContent stage_range() const;

 private:
  void read(storage::ByteRange range, const std::function<void(std::string_view)>& take) const;
  [[nodiscard]] storage::StagedContent stage(storage::ByteRange range) const;

  const ObjectCall& call_;
  catalog::ShownObject shown_;
};

}  // namespace nilas::api::s3
