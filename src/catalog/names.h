#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nilas::catalog {

/// Its levels, outermost first.
using Levels = std::vector<std::string>;

/// The levels joined by 0x1F, as both the store and the REST protocol write a namespace.
std::string joined(const Levels& levels);
Levels levels_of(std::string_view joined);

/// The full name of a table or view.
struct EntryName {
  std::string bucket;
  Levels levels;
  std::string name;

  /// NAMESPACE.NAME, as Iceberg's own messages have it.
  [[nodiscard]] std::string dotted() const;
  /// BUCKET.NAMESPACE.NAME, as `spell` writes it.
  [[nodiscard]] std::string spelled() const;
  bool operator==(const EntryName&) const = default;
};

/// Parts joined by dots for the command line; one that holds more than letters, digits, _ and - is in backticks.
std::string spell(std::string_view bucket, std::span<const std::string> parts);
/// The parts of a name as people type it: any of them may be in backticks or quotes. Throws `invalid`.
std::vector<std::string> parse_spelled(std::string_view text);

/// Each throws `invalid` for a name that cannot be given to something new.
void check_bucket_name(std::string_view name);
void check_levels(const Levels& levels);
void check_name(std::string_view name);

/// Whether a path that starts with this segment is a route of the server, so that no bucket may be called that.
bool is_reserved_segment(std::string_view segment);

}  // namespace nilas::catalog
