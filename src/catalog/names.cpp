#include "catalog/names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/ids.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::catalog {
namespace {

constexpr char level_separator = '\x1f';

constexpr auto reserved_segments = std::to_array<std::string_view>(
    {"assets", "buckets", "console", "get-table", "healthz", "iceberg", "metrics", "namespaces", "nilas",
     "replication-status", "table-bucket-replication", "table-record-expiration", "table-record-expiration-job-status",
     "table-replication", "tables", "tag", "v1"});
/// These stand where a bucket's name does, in /v1/....
constexpr auto reserved_prefixes = std::to_array<std::string_view>({"config", "oauth"});
/// AWS clients send a bucket that ends like this to another kind of endpoint.
constexpr auto reserved_suffixes = std::to_array<std::string_view>({"--x-s3", "--xa-s3", "--op-s3"});

std::string quote_if_needed(std::string_view part) {
  const auto is_plain = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (std::ranges::all_of(part, is_plain)) return std::string(part);
  std::string quoted = "`";
  for (const char c : part) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + '`';
}

/// Takes a quoted part off the front of `rest`. A doubled quote stands for one.
std::string take_quoted(std::string_view& rest, std::string_view whole) {
  const char quote = rest.front();
  std::string part;
  do {
    const std::size_t end = rest.find(quote, 1);
    if (end == std::string_view::npos) refuse("The name {} has a {} that is not closed", whole, quote);
    part += rest.substr(1, end);
    rest.remove_prefix(end + 1);
  } while (rest.starts_with(quote));
  part.pop_back();
  return part;
}

}  // namespace

std::string joined(const Levels& levels) {
  return join(levels, {&level_separator, 1});
}

Levels levels_of(std::string_view joined) {
  const std::vector<std::string_view> pieces = split(joined, level_separator);
  return {pieces.begin(), pieces.end()};
}

std::string EntryName::dotted() const {
  return join(levels, ".") + '.' + name;
}

std::string EntryName::spelled() const {
  return spell(bucket, levels) + '.' + quote_if_needed(name);
}

std::string spell(std::string_view bucket, std::span<const std::string> parts) {
  std::string text(bucket);
  for (const std::string& part : parts) text += '.' + quote_if_needed(part);
  return text;
}

std::vector<std::string> parse_spelled(std::string_view text) {
  std::vector<std::string> parts;
  for (std::string_view rest = trim(text);; rest = trim(rest.substr(1))) {
    if (!rest.empty() && std::string_view("`\"'").contains(rest.front())) {
      parts.push_back(take_quoted(rest, text));
      rest = trim(rest);
    } else {
      const std::size_t end = std::min(rest.find('.'), rest.size());
      parts.emplace_back(trim(rest.substr(0, end)));
      rest.remove_prefix(end);
    }
    if (parts.back().empty()) refuse("The name '{}' has an empty part", text);
    if (rest.empty()) return parts;
    if (rest.front() != '.') refuse("In the name {}, a dot must follow the closing quote", text);
  }
}

void check_bucket_name(std::string_view name) {
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; };
  if (name.size() < 3 || name.size() > 63 || !std::ranges::all_of(name, allowed) || name.starts_with('-') ||
      name.ends_with('-')) {
    refuse("'{}' cannot name a bucket: use 3 to 63 lower-case letters, digits and inner hyphens", name);
  }
  if (is_reserved_segment(name) || std::ranges::contains(reserved_prefixes, name) || is_uuid(name) ||
      std::ranges::any_of(reserved_suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); })) {
    refuse("The bucket name '{}' is reserved; choose another", name);
  }
}

void check_levels(const Levels& levels) {
  if (levels.empty() || levels.size() > limits::namespace_levels) {
    refuse("A namespace must have 1 to {} levels", limits::namespace_levels);
  }
  for (const std::string& level : levels) check_name(level);
}

void check_name(std::string_view name) {
  if (name.empty() || name.size() > limits::name_bytes) refuse("A name must have 1 to {} bytes", limits::name_bytes);
  if (name == "." || name == "..") refuse("'{}' cannot be a name: no address could hold it", name);
  if (printable(name) != name) refuse("The name '{}' must be UTF-8 without control characters", printable(name));
}

bool is_reserved_segment(std::string_view segment) {
  return std::ranges::contains(reserved_segments, segment);
}

}  // namespace nilas::catalog
