#include <algorithm>

#include "api/hive/call.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/file_commit.h"
#include "catalog/lifecycle.h"
#include "catalog/location.h"
#include "catalog/warehouse/hive_locks.h"
#include "catalog/warehouse/keys.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::hive {
namespace {

using catalog::EntryKind;

constexpr const char* type_parameter = "table_type";
constexpr const char* pointer_parameter = "metadata_location";

std::string_view hive_type(EntryKind kind) {
  return kind == EntryKind::table ? "EXTERNAL_TABLE" : "VIRTUAL_VIEW";
}

std::string_view iceberg_type(EntryKind kind) {
  return kind == EntryKind::table ? "ICEBERG" : "ICEBERG-VIEW";
}

std::string parameter_of(const wire::Table& table, const char* name) {
  const auto found = table.parameters.find(name);
  return found != table.parameters.end() ? found->second : "";
}

EntryKind kind_of(const wire::Table& table) {
  for (const EntryKind kind : {EntryKind::table, EntryKind::view}) {
    if (equals_ignoring_case(parameter_of(table, type_parameter), iceberg_type(kind)) &&
        !parameter_of(table, pointer_parameter).empty())
      return kind;
  }
  refuse(
      "Nilas keeps Iceberg tables only, and {}.{} is not one. Create it through Iceberg's catalog, with USING iceberg.",
      table.database, table.name);
}

/// Iceberg's clients take all else from the metadata file.
wire::Table describe(const catalog::Entry& entry) {
  wire::Table table;
  table.name = entry.name.name;
  table.database = entry.name.levels.front();
  table.created_seconds = static_cast<std::int32_t>(entry.created_ms / second_ms);
  table.type = hive_type(entry.kind);
  table.storage.location = entry.location();
  table.parameters = {{"EXTERNAL", "TRUE"}, {type_parameter, std::string(iceberg_type(entry.kind))}};
  if (!entry.metadata_path.empty()) table.parameters[pointer_parameter] = entry.metadata_location();
  return table;
}

catalog::Entry existing_table(Call& call, const std::string& database, const std::string& name) {
  std::optional<catalog::Entry> entry = call.find_table(database, name);
  if (!entry) fail(ErrorKind::no_such_table, "{}.{} table not found", database, name);
  call.subject = entry->name.spelled();
  return std::move(*entry);
}

/// A client whose reply was lost sends its commit again, and would take a refusal for a reason to make it twice.
bool is_committed(const Call& call, const catalog::Entry& entry, std::string_view uri) {
  const std::string_view path = entry.path_of(uri).value_or("");
  return call.catalog.store.read([&](sql::Session& session) { return catalog::is_named(session, entry, path); });
}

void rename(Call& call, const catalog::Entry& entry, const wire::Table& table) {
  const catalog::Namespace space = call.database(table.database);
  call.action = "RenameTable";
  call.detail = "to " + catalog::EntryName{space.bucket, space.levels, to_lower(table.name)}.spelled();
  catalog::require_move(call.caller, entry, access::Privilege::alter, space);
  try {
    catalog::rename_entry(call.catalog, call.audited(), entry, space, to_lower(table.name));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::already_exists) throw;
    // The words that Iceberg's clients look for.
    refuse("new table {}.{} already exists", table.database, table.name);
  }
}

void commit(Call& call, const catalog::Entry& entry, const wire::Table& table) {
  call.caller.require({access::Privilege::select}, entry.resource());
  const std::string uri = parameter_of(table, pointer_parameter);
  const std::string base = parameter_of(table, "previous_metadata_location");
  call.detail = uri;
  if (uri == entry.metadata_location())
    refuse("A table's settings are in its metadata: change them through Iceberg's catalog");
  const access::Origin origin{&call.caller, [&](sql::Session& session, std::string_view) {
                                catalog::spend_hive_lock(session, entry.id);
                                call.audit_change(session);
                              }};
  try {
    if (entry.path_of(base).value_or("") != entry.shown_path(entry.metadata_path))
      fail(ErrorKind::commit_failed, "The base is stale");
    catalog::FileCommit made =
        catalog::commit_file(call.catalog, origin, entry, catalog::read_metadata(call.catalog, entry, uri));
    call.services.traffic.after_commit(std::move(made.result), made.changes, call.client());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::commit_failed) throw;
    if (is_committed(call, entry, uri)) return;
    // The words by which Iceberg's clients know that they may try again.
    fail(ErrorKind::commit_failed, "The table has been modified. The parameter value for key '{}' is no longer '{}'",
         pointer_parameter, base);
  }
}

}  // namespace

wire::Table get_table(Call& call, const std::string& database, const std::string& name) {
  const catalog::Entry entry = existing_table(call, database, name);
  call.caller.require({access::Privilege::describe}, entry.resource());
  call.services.traffic.note_load(entry);
  return describe(entry);
}

std::vector<wire::Table> get_tables(Call& call, const std::string& database, const std::vector<std::string>& names) {
  std::vector<wire::Table> tables;
  for (const std::string& name : names) {
    const std::optional<catalog::Entry> entry = call.find_table(database, name);
    if (entry && call.caller.allows(access::Privilege::describe, entry->resource())) tables.push_back(describe(*entry));
  }
  return tables;
}

std::vector<std::string> list_tables(Call& call, const std::string& database, std::string_view pattern,
                                     std::string_view type) {
  const catalog::Namespace space = call.database(database);
  const catalog::PageRequest all{
      .shows = [&](const access::Resource& table) { return call.caller.allows(access::Privilege::describe, table); }};
  std::vector<std::string> names;
  for (const EntryKind kind : {EntryKind::table, EntryKind::view}) {
    if (!type.empty() && !equals_ignoring_case(type, hive_type(kind)) &&
        !equals_ignoring_case(type, iceberg_type(kind)))
      continue;
    for (catalog::Entry& entry : catalog::list_entries(call.catalog, kind, space.bucket, space.levels, all).items) {
      if (matches(pattern, entry.name.name)) names.push_back(std::move(entry.name.name));
    }
  }
  std::ranges::sort(names);
  return names;
}

void create_table(Call& call, const wire::Table& table) {
  const EntryKind kind = kind_of(table);
  const catalog::Namespace space = call.database(table.database);
  const std::string uri = parameter_of(table, pointer_parameter);
  call.require({catalog::create_privilege(kind)}, space.resource());
  call.subject = catalog::EntryName{space.bucket, space.levels, to_lower(table.name)}.spelled();
  call.detail = uri;
  if (const std::optional<catalog::Entry> other = call.find_table(table.database, table.name)) {
    if (is_committed(call, *other, uri)) return;
    fail(ErrorKind::already_exists, "Table {} already exists", table.name);
  }
  if (catalog::parse_location(table.storage.location).value_or(catalog::Location{}).bucket != space.bucket) {
    refuse(
        "A table must lie in the bucket {}, and {} does not. To bring in a table from elsewhere, use 'nilas table "
        "import'.",
        space.bucket, table.storage.location);
  }
  const catalog::Entry entry =
      catalog::reservation_at(call.catalog, call.caller, kind, space, to_lower(table.name), table.storage.location);
  catalog::commit_file(call.catalog, call.audited(), entry, catalog::read_metadata(call.catalog, entry, uri));
}

void alter_table(Call& call, const std::string& database, const std::string& name, const wire::Table& table) {
  const catalog::Entry entry = existing_table(call, database, name);
  if (kind_of(table) != entry.kind) refuse("{} is a {}, and stays one", entry.name.dotted(), name_of(entry.kind));
  const bool moves = !equals_ignoring_case(table.database, database) || !equals_ignoring_case(table.name, name);
  moves ? rename(call, entry, table) : commit(call, entry, table);
}

void drop_table(Call& call, const std::string& database, const std::string& name) {
  const catalog::Entry entry = existing_table(call, database, name);
  call.caller.require({access::Privilege::drop}, entry.resource());
  const access::Origin origin{&call.caller, [&](sql::Session& session, std::string_view) {
                                catalog::allow_purge(session, entry);
                                call.audit_change(session);
                              }};
  catalog::drop_entry(call.catalog, origin, entry);
}

}  // namespace nilas::api::hive
