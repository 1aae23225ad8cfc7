#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "iceberg/scan/scan.h"

/// Plan ids and plan tasks hold their whole scan, so any server can answer one and none keeps state. A token grants
/// nothing: it can only describe a scan that its bearer could have asked for.
namespace nilas::iceberg {

/// Safe in a URL's path and in JSON.
std::string scan_token(std::string_view table_id, const Scan& scan);

/// Nothing unless `token` was made for this table, and the table still has the scan's snapshot and schema.
std::optional<Scan> parse_scan_token(std::string_view table_id, const TableMetadata& table, std::string_view token);

}  // namespace nilas::iceberg
