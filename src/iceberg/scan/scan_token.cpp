#include "iceberg/scan/scan_token.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/limits.h"

namespace nilas::iceberg {
namespace {

std::string to_url_base64(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> from_url_base64(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return from_base64(text.append((4 - (text.size() % 4)) % 4, '='));
}

std::size_t place(JsonFields& fields, std::string_view key) {
  return static_cast<std::uint32_t>(fields.required<std::int32_t>(key));
}

Scan read_scan(JsonFields& fields) {
  Scan scan{
      .snapshot_id = fields.optional<std::int64_t>("snapshot"),
      .after_snapshot_id = fields.optional<std::int64_t>("after"),
      .schema_id = fields.required<std::int32_t>("schema"),
      .case_sensitive = fields.required<bool>("case"),
      .stats_columns = fields.required<std::vector<std::int32_t>>("stats"),
      .min_rows = fields.optional<std::int64_t>("rows"),
      .range = {.manifest = place(fields, "from"), .file = place(fields, "file"), .end_manifest = place(fields, "to")}};
  scan.filter = fields.at("filter");
  return scan;
}

bool can_plan(const TableMetadata& table, const Scan& scan) {
  const Schema* schema = table.find_schema(scan.schema_id);
  return schema != nullptr && (!scan.snapshot_id || table.find_snapshot(*scan.snapshot_id) != nullptr) &&
         std::ranges::adjacent_find(scan.stats_columns, std::greater_equal()) == scan.stats_columns.end() &&
         std::ranges::all_of(scan.stats_columns, [&](std::int32_t id) { return schema->find(id) != nullptr; });
}

}  // namespace

std::string scan_token(std::string_view table_id, const Scan& scan) {
  json::object token{{"table", table_id},           {"schema", scan.schema_id}, {"case", scan.case_sensitive},
                     {"from", scan.range.manifest}, {"file", scan.range.file},  {"to", scan.range.end_manifest}};
  token["filter"] = scan.filter;
  token["stats"] = json::array(scan.stats_columns.begin(), scan.stats_columns.end());
  if (scan.snapshot_id) token["snapshot"] = *scan.snapshot_id;
  if (scan.after_snapshot_id) token["after"] = *scan.after_snapshot_id;
  if (scan.min_rows) token["rows"] = *scan.min_rows;
  return to_url_base64(to_text(token));
}

std::optional<Scan> parse_scan_token(std::string_view table_id, const TableMetadata& table, std::string_view token) {
  if (token.size() > 2 * limits::scan_filter_bytes) return std::nullopt;
  try {
    const json::value value = parse_json(from_url_base64(std::string(token)).value_or(""), "The token");
    JsonFields fields(value, "the token");
    Scan scan = read_scan(fields);
    if (fields.required<std::string>("table") != table_id || !can_plan(table, scan)) return std::nullopt;
    return scan;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace nilas::iceberg
