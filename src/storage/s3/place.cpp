#include "storage/s3/place.h"

#include <algorithm>

#include "base/digest.h"
#include "base/limits.h"
#include "base/text.h"
#include "storage/disk_path.h"

namespace nilas::storage {
namespace {

/// Services that keep objects as files cannot have one name for a file and a folder. So a file's name must have a dot
/// and no equals sign, and a folder's the reverse or an equals sign, as those of Iceberg's partitions do.
bool is_storable(const S3Place& place, const ObjectKey& key) {
  const std::optional<std::string> plain = plain_path(key);
  const auto is_odd = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\\' || c == '\x7f'; };
  if (!plain || place.prefix.size() + plain->size() > limits::key_bytes || !is_utf8(key.path) ||
      std::ranges::any_of(key.path, is_odd))
    return false;
  const std::vector<std::string_view> names = split(key.path, '/');
  const auto is_for_file = [](std::string_view name) { return name.contains('.') && !name.contains('='); };
  return is_for_file(names.back()) && std::ranges::count_if(names, is_for_file) == 1 && names.back() != "xl.meta" &&
         std::ranges::all_of(names, [](std::string_view name) { return trim(name) == name; });
}

}  // namespace

remote::S3Address S3Place::address_of(const ObjectKey& key) const {
  remote::S3Address address = folder(key.folder);
  address.key += is_storable(*this, key) ? key.path : std::string(hashed_folder) + sha256_hex(key.path);
  return address;
}

Headers S3Place::headers_for(const ObjectKey& key) const {
  return is_storable(*this, key) ? Headers{} : Headers{{name_header, to_base64(key.path)}};
}

}  // namespace nilas::storage
