#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Each commit to a table of a warehouse bucket is a version, which clients know as metadata/vN.metadata.json. Its
/// file is stored under a name that no rival writer can choose, metadata/vN-UUID.metadata.json, and the commit's
/// compare-and-set decides which file is version N. Paths are within the table.
namespace nilas::catalog {

inline constexpr std::string_view version_hint_path = "metadata/version-hint.text";

std::string version_path(std::int64_t version);
/// Of any name that Iceberg gives a version, compressed or not.
std::optional<std::int64_t> shown_version(std::string_view path);

std::string new_stored_version_path(std::int64_t version);
/// What every stored name of the version starts with.
std::string stored_version_start(std::int64_t version);
/// Of any path that starts as a stored name does.
std::optional<std::int64_t> stored_version(std::string_view path);

/// The first stored path that can be shown as `path` or as one after it.
std::string first_stored_path_from(std::string_view path);

}  // namespace nilas::catalog
