#include <ranges>

#include <fmt/format.h>

#include "api/admin/maintenance.h"
#include "api/admin/names.h"
#include "api/admin/protocol.h"
#include "api/admin/table_description.h"
#include "base/text.h"
#include "catalog/commit.h"
#include "catalog/entry_rows.h"
#include "catalog/space.h"
#include "iceberg/manifest/partition_text.h"
#include "maintenance/inspect/preview.h"
#include "maintenance/inspect/space.h"

namespace nilas::api::admin {
namespace {

using iceberg::Snapshot;
using iceberg::TableMetadata;

constexpr std::int64_t usual_listed_items = 100;

catalog::Loaded readable_table(Call& call) {
  return catalog::load(call.catalog, authorized_table(call, {access::Privilege::select}));
}

std::size_t wanted_items(const Call& call, std::int64_t most) {
  const std::int64_t wanted = call.count("limit").value_or(usual_listed_items);
  if (wanted > most) refuse("The limit can be {} at most", most);
  return wanted;
}

http::Response get_table(Call& call) {
  const catalog::Loaded table = readable_table(call);
  json::object reply{{"name", table.entry.name.spelled()},
                     {"location", table.entry.location()},
                     {"metadataLocation", table.entry.metadata_location()},
                     {"createdAt", iso_time(table.entry.created_ms)},
                     {"modifiedAt", iso_time(table.entry.updated_ms)}};
  describe_metadata(reply, table.metadata->table());
  return json_response(reply);
}

http::Response get_view(Call& call) {
  catalog::Entry entry =
      catalog::get_entry(call.catalog, catalog::EntryKind::view, parse_entry_name(call.capture("view")));
  call.require({access::Privilege::select}, entry.resource());
  const catalog::MetadataPtr file = catalog::load(call.catalog, std::move(entry)).metadata;
  const iceberg::ViewVersion& version = file->view().current_version();
  StringMap queries;
  for (const iceberg::ViewRepresentation& each : version.representations) {
    if (each.is_sql()) queries[each.dialect] = each.sql;
  }
  return json_response({{"columns", describe_columns(*file->view().find_schema(version.schema_id))},
                        {"sql", to_json(queries)},
                        {"properties", to_json(file->view().properties)}});
}

/// Ids are strings, since a JavaScript number would round them.
json::object describe_snapshot(const TableMetadata& table, const Snapshot& snapshot, bool is_on_main) {
  json::object item{{"id", std::to_string(snapshot.id)},
                    {"time", iso_time(snapshot.timestamp_ms)},
                    {"current", &snapshot == table.current_snapshot()},
                    {"onMain", is_on_main},
                    {"summary", to_json(snapshot.details().summary)}};
  if (snapshot.parent_id) item["parentId"] = std::to_string(*snapshot.parent_id);
  return item;
}

http::Response get_history(Call& call) {
  const catalog::MetadataPtr file = readable_table(call).metadata;
  const TableMetadata& table = file->table();
  const std::size_t skipped = call.count("skip").value_or(0);
  const std::size_t wanted = wanted_items(call, limits::listed_files);
  json::array refs;
  for (const auto& [name, ref] : table.refs) {
    refs.emplace_back(
        json::object{{"name", name}, {"kind", kind_name(ref.kind)}, {"snapshotId", std::to_string(ref.snapshot_id)}});
  }
  json::array snapshots;
  std::optional<std::int64_t> next_on_main;
  if (const Snapshot* current = table.current_snapshot()) next_on_main = current->id;
  for (std::size_t place = 0; const iceberg::SnapshotPtr& snapshot : std::views::reverse(table.snapshots)) {
    if (snapshots.size() == wanted) break;
    const bool is_on_main = snapshot->id == next_on_main;
    if (is_on_main) next_on_main = snapshot->parent_id;
    if (place++ >= skipped) snapshots.emplace_back(describe_snapshot(table, *snapshot, is_on_main));
  }
  return json_response(
      {{"snapshots", std::move(snapshots)}, {"total", table.snapshots.size()}, {"refs", std::move(refs)}});
}

std::int64_t snapshot_named(const catalog::Loaded& loaded, const std::string& name) {
  const TableMetadata& table = loaded.metadata->table();
  if (const auto id = parse_integer(trim(name)); id && table.find_snapshot(*id) != nullptr) return *id;
  const auto ref = table.refs.find(name);
  if (ref == table.refs.end()) {
    fail(ErrorKind::not_found, "{} has no snapshot, tag or branch '{}'; 'nilas table history' shows what it has",
         loaded.entry.name.spelled(), name);
  }
  return ref->second.snapshot_id;
}

http::Response roll_back(Call& call) {
  const catalog::Loaded table =
      catalog::load(call.catalog, authorized_table(call, {access::Privilege::select, access::Privilege::update}));
  JsonFields fields = call.fields();
  const std::string branch(iceberg::main_branch);
  const auto& refs = table.metadata->table().refs;
  iceberg::SnapshotRef main = refs.contains(branch) ? refs.at(branch) : iceberg::SnapshotRef();
  std::optional<std::int64_t> from = refs.contains(branch) ? std::optional(main.snapshot_id) : std::nullopt;
  if (const auto seen = fields.optional<std::string>("from")) from = snapshot_named(table, *seen);
  main.snapshot_id = snapshot_named(table, fields.required<std::string>("to"));
  call.detail = "to " + std::to_string(main.snapshot_id);
  catalog::require_room_for_commit(call.catalog);
  catalog::commit_table(
      call.catalog, call.origin,
      {table.entry, {iceberg::AssertRefSnapshotId{branch, from}}, {iceberg::SetSnapshotRef{branch, main}}});
  json::object reply{{"to", std::to_string(main.snapshot_id)}};
  if (from) reply["from"] = std::to_string(*from);
  return json_response(reply);
}

http::Response list_files(Call& call) {
  constexpr auto contents = std::to_array<std::string_view>({"data", "position deletes", "equality deletes"});
  const catalog::Loaded table = readable_table(call);
  const std::size_t wanted = wanted_items(call, limits::listed_files);
  json::array files;
  const bool is_all = maintenance::each_current_file(call.catalog, table, [&](const maintenance::LiveFile& live) {
    if (files.size() == wanted) return false;
    const iceberg::ContentFile& file = live.entry.file;
    files.emplace_back(
        json::object{{"path", file.path},
                     {"content", contents.at(std::to_underlying(file.content))},
                     {"format", to_lower(file.format)},
                     {"partition", partition_text(table.metadata->table(), live.spec_id, file.partition)},
                     {"records", file.record_count},
                     {"bytes", file.size_bytes}});
    return true;
  });
  return json_response({{"files", std::move(files)}, {"more", !is_all}});
}

http::Response get_space(Call& call) {
  const maintenance::TableSpace space = maintenance::measure_space(call.catalog, readable_table(call));
  json::array sizes;
  for (const maintenance::SizeClass& each : space.sizes) {
    json::object item{{"files", each.files}, {"bytes", each.bytes}};
    if (each.below_bytes != INT64_MAX) item["belowBytes"] = each.below_bytes;
    sizes.emplace_back(std::move(item));
  }
  return json_response({{"liveBytes", space.live_bytes},
                        {"historyBytes", space.history_bytes},
                        {"waitingBytes", space.waiting_bytes},
                        {"fileSizes", std::move(sizes)}});
}

/// JSON, but with 0.25 in place of 2.5E-1.
std::string readable_text(const json::value& value) {
  std::vector<std::string> parts;
  if (const json::array* items = value.if_array()) {
    for (const json::value& item : *items) parts.push_back(readable_text(item));
    return '[' + join(parts, ", ") + ']';
  }
  if (const json::object* members = value.if_object()) {
    for (const auto& [name, member] : *members)
      parts.push_back(to_text(json::value(name)) + ": " + readable_text(member));
    return '{' + join(parts, ", ") + '}';
  }
  return value.is_double() ? fmt::format("{}", value.get_double()) : to_text(value);
}

http::Response preview_rows(Call& call) {
  const catalog::Loaded table = readable_table(call);
  maintenance::Preview preview =
      maintenance::preview(call.catalog, call.services.worker, table, wanted_items(call, limits::preview_rows));
  if (call.flag("text")) {
    for (json::value& row : preview.rows) {
      for (json::value& cell : row.as_array()) {
        if (!cell.is_null() && !cell.is_string()) cell = readable_text(cell);
      }
    }
  }
  return json_response({{"columns", describe_columns(table.metadata->table().current_schema())},
                        {"rows", std::move(preview.rows)},
                        {"notes", to_json(preview.notes)}});
}

}  // namespace

std::vector<Route> table_routes() {
  return {
      {"GET", "/nilas/v1/tables/{table}", "DescribeTable", get_table},
      {"GET", "/nilas/v1/views/{view}", "DescribeView", get_view},
      {"GET", "/nilas/v1/tables/{table}/history", "GetHistory", get_history},
      {"POST", "/nilas/v1/tables/{table}/rollback", "RollBack", roll_back},
      {"GET", "/nilas/v1/tables/{table}/files", "ListFiles", list_files},
      {"GET", "/nilas/v1/tables/{table}/space", "GetSpace", get_space},
      {"GET", "/nilas/v1/tables/{table}/rows", "PreviewRows", preview_rows},
  };
}

}  // namespace nilas::api::admin
