#include "catalog/warehouse/versions.h"

#include <fmt/format.h>

#include "base/ids.h"
#include "base/text.h"

namespace nilas::catalog {
namespace {

constexpr std::string_view version_start = "metadata/v";

/// The number in metadata/vN, and what follows it.
std::pair<std::optional<std::int64_t>, std::string_view> split_version(std::string_view path) {
  if (!path.starts_with(version_start)) return {};
  path.remove_prefix(version_start.size());
  const std::size_t digits = std::min(path.find_first_not_of("0123456789"), path.size());
  if (digits > 1 && path.front() == '0') return {};
  return {parse_integer(path.substr(0, digits)), path.substr(digits)};
}

}  // namespace

std::string version_path(std::int64_t version) {
  return fmt::format("{}{}.metadata.json", version_start, version);
}

std::optional<std::int64_t> shown_version(std::string_view path) {
  const auto [version, rest] = split_version(path);
  return rest == ".metadata.json" || rest == ".gz.metadata.json" || rest == ".metadata.json.gz" ? version
                                                                                                : std::nullopt;
}

std::string new_stored_version_path(std::int64_t version) {
  return stored_version_start(version) + random_uuid() + ".metadata.json";
}

std::string stored_version_start(std::int64_t version) {
  return fmt::format("{}{}-", version_start, version);
}

std::optional<std::int64_t> stored_version(std::string_view path) {
  const auto [version, rest] = split_version(path);
  return rest.starts_with('-') ? version : std::nullopt;
}

std::string first_stored_path_from(std::string_view path) {
  const auto [version, rest] = split_version(path);
  return version && (rest.starts_with('.') || rest.starts_with('-')) ? stored_version_start(*version)
                                                                     : std::string(path);
}

}  // namespace nilas::catalog
