#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

inline constexpr std::string_view sample_uuid = "5b1f0c3e-8a47-4d29-9c61-0e2f7a3b4d58";
inline constexpr std::int64_t created_ms = 1'000'000;
inline constexpr std::int64_t later_ms = 2'000'000;

json::value parse(std::string_view text);

/// A new, unpartitioned table with the columns 1 id (required long), 2 station (string) and 3 seen (timestamp).
TableMetadata sample_table(int format_version = 2);

/// Applies a comma-separated list of updates, which must have an effect, and reads the result back from its JSON.
TableMetadata updated(const TableMetadata& table, std::string_view updates, std::int64_t now_ms = later_ms);

/// An add-snapshot update whose sequence number is its id, and whose parent is the id before unless that is 0.
std::string add_snapshot(std::int64_t id, std::int64_t timestamp_ms = later_ms, std::string_view more_fields = "");
std::string set_branch(std::string_view name, std::int64_t id);
/// Both of the above, on main.
std::string append(std::int64_t id, std::int64_t timestamp_ms = later_ms);

}  // namespace nilas::iceberg
