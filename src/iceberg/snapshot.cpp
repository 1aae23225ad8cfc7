#include "iceberg/snapshot.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

constexpr std::array<std::string_view, 4> operations = {"append", "replace", "overwrite", "delete"};

SnapshotDetails read_details(JsonFields& fields) {
  SnapshotDetails details{.manifest_list = fields.optional<std::string>("manifest-list").value_or(""),
                          .summary = fields.optional<StringMap>("summary").value_or(StringMap()),
                          .key_id = fields.optional<std::string>("key-id")};
  if (details.manifest_list.empty()) {
    if (fields.find("manifests") == nullptr) refuse("'manifest-list' of a snapshot is missing");
    details.manifests = fields.required<std::vector<std::string>>("manifests");
  }
  return details;
}

void check_numbers(const Snapshot& snapshot) {
  if (snapshot.id == -1) refuse("A snapshot cannot have id -1, which stands for no snapshot");
  if (snapshot.parent_id == snapshot.id) refuse("Snapshot {} cannot be its own parent", snapshot.id);
  const auto check_sign = [&](std::string_view key, std::int64_t number) {
    if (number < 0) refuse("'{}' of snapshot {} cannot be negative: {}", key, snapshot.id, number);
  };
  check_sign("sequence-number", snapshot.sequence_number);
  check_sign("timestamp-ms", snapshot.timestamp_ms);
  check_sign("first-row-id", snapshot.first_row_id.value_or(0));
  check_sign("added-rows", snapshot.added_rows.value_or(0));
  if (snapshot.first_row_id && !snapshot.added_rows) {
    refuse("Snapshot {} has 'first-row-id', so it needs 'added-rows'", snapshot.id);
  }
}

/// The snapshot as it was sent, but for what one client or another could not read.
std::string portable_text(const json::object& sent, const SnapshotDetails& details) {
  json::object object = without_nulls(sent);
  object.erase(details.manifest_list.empty() ? "manifest-list" : "manifests");
  if (details.summary.empty()) {
    object.erase("summary");
  } else {
    // As Java does, take a summary that names no operation for an overwrite.
    const json::value& operation = object["summary"].get_object().emplace("operation", "overwrite").first->value();
    if (!std::ranges::contains(operations, std::string_view(operation.get_string()))) {
      refuse("A snapshot's operation must be append, replace, overwrite or delete, not {}", to_text(operation));
    }
  }
  std::string text = to_text(json::value(std::move(object)));
  text.shrink_to_fit();
  return text;
}

}  // namespace

SnapshotDetails Snapshot::details() const {
  const json::value value = parse_json(json_text, "a snapshot");
  JsonFields fields(value, "a snapshot");
  return read_details(fields);
}

SnapshotPtr parse_snapshot(const json::value& value) {
  check_json_bounds(value, "a snapshot");
  JsonFields fields(value, "a snapshot");
  Snapshot snapshot{.id = fields.required<std::int64_t>("snapshot-id"),
                    .parent_id = fields.optional<std::int64_t>("parent-snapshot-id"),
                    .sequence_number = fields.optional<std::int64_t>("sequence-number").value_or(0),
                    .timestamp_ms = fields.required<std::int64_t>("timestamp-ms"),
                    .schema_id = fields.optional<std::int32_t>("schema-id"),
                    .first_row_id = fields.optional<std::int64_t>("first-row-id"),
                    .added_rows = fields.optional<std::int64_t>("added-rows"),
                    .json_text = portable_text(value.get_object(), read_details(fields))};
  check_numbers(snapshot);
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

}  // namespace nilas::iceberg
