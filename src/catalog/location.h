#pragma once

#include <optional>
#include <string_view>

namespace nilas::catalog {

/// An object's address, pointing into the text that it was read from.
struct Location {
  std::string_view bucket;
  std::string_view key;
  std::string_view scheme;
};

/// Reads s3://, s3a://, s3n:// and oss:// addresses, which all name the same object. Nothing for any other.
std::optional<Location> parse_location(std::string_view uri);

}  // namespace nilas::catalog
