#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nilas::api {

/// `arn:aws:s3tables:REGION:ACCOUNT:bucket/NAME[/table/ID]`, or the same after `acs:osstables:`.
/// The region and the account mean nothing to Nilas.
struct Arn {
  /// All that comes before `bucket/`.
  std::string head;
  std::string bucket;
  /// Empty in a bucket's.
  std::string table_id;
};

std::optional<Arn> parse_arn(std::string_view text);

/// The bucket that a `warehouse` setting means: a name, an ARN or s3://NAME.
std::string bucket_of_warehouse(std::string_view warehouse);

}  // namespace nilas::api
