#include "maintenance/settings.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "catalog/changes.h"
#include "catalog/entry_rows.h"

namespace nilas::maintenance {
namespace {

constexpr auto strategy_names = std::to_array<std::string_view>({"auto", "binpack", "sort", "z-order"});
constexpr std::int64_t smallest_target_bytes = limits::mib;
constexpr std::int64_t largest_target_bytes = 16 * limits::gib;

/// Calls `visit(name, field)` for each setting that is stored as it is.
void each_field(TableSettings& settings, const auto& visit) {
  visit("compaction", settings.compaction);
  visit("target-file-bytes", settings.target_file_bytes);
  visit("strategy", settings.strategy);
  visit("expiry", settings.expiry);
  visit("min-snapshots", settings.min_snapshots);
  visit("max-snapshot-age-ms", settings.max_snapshot_age_ms);
}

void each_field(BucketSettings& settings, const auto& visit) {
  visit("sweep", settings.sweep);
  visit("unreferenced-ms", settings.unreferenced_ms);
  visit("non-current-ms", settings.non_current_ms);
}

template <typename Settings>
Settings read_settings(sql::Session& session, std::string_view resource_id) {
  Settings settings;
  const auto text =
      session.one("SELECT settings FROM maintenance_settings WHERE resource = ?1", {resource_id}, &sql::Row::text);
  const json::value stored = parse_json(text.value_or("{}"), "The maintenance settings");
  JsonFields fields(stored, "the maintenance settings");
  each_field(settings, [&]<typename Field>(std::string_view name, Field& field) {
    if constexpr (std::same_as<Field, Strategy>) {
      field = fields.optional<std::string>(name).transform(parse_strategy).value_or(field);
    } else {
      field = fields.optional<Field>(name).value_or(field);
    }
  });
  return settings;
}

template <typename Settings>
void write_settings(sql::Session& session, std::string_view resource_id, Settings settings) {
  json::object stored;
  each_field(settings, [&]<typename Field>(std::string_view name, const Field& field) {
    if constexpr (std::same_as<Field, Strategy>) {
      stored[name] = name_of(field);
    } else {
      stored[name] = field;
    }
  });
  session.execute("INSERT INTO maintenance_settings VALUES (?1, ?2) ON CONFLICT (resource) DO UPDATE SET settings = ?2",
                  {resource_id, to_text(stored)});
}

void look_again(sql::Session& session, std::string_view table_id) {
  session.execute("UPDATE maintenance_jobs SET not_before_ms = 0 WHERE entry = ?1", {table_id});
  catalog::note_change(session, table_id);
}

void check(const TableSettings& settings) {
  if (settings.target_file_bytes < smallest_target_bytes || settings.target_file_bytes > largest_target_bytes) {
    refuse("The target file size must be from {} to {} MiB", smallest_target_bytes / limits::mib,
           largest_target_bytes / limits::mib);
  }
  if (settings.min_snapshots < 1) refuse("At least one snapshot must be kept");
  if (settings.max_snapshot_age_ms < 0) refuse("The age at which snapshots expire cannot be negative");
}

}  // namespace

std::string_view name_of(Strategy strategy) {
  return strategy_names.at(std::to_underlying(strategy));
}

Strategy parse_strategy(std::string_view name) {
  const std::string spelled = to_lower(trim(name));
  const auto* found = std::ranges::find(strategy_names, spelled == "zorder" ? "z-order" : spelled);
  if (found == strategy_names.end()) refuse("The strategy must be auto, binpack, sort or z-order, not '{}'", name);
  return static_cast<Strategy>(found - strategy_names.begin());
}

TableSettings table_settings(sql::Session& session, const catalog::Entry& table) {
  return read_settings<TableSettings>(session, table.id);
}

TableSettings table_settings(catalog::Catalog& catalog, const catalog::Entry& table) {
  return catalog.store.read([&](sql::Session& session) { return table_settings(session, table); });
}

BucketSettings bucket_settings(sql::Session& session, std::string_view bucket) {
  return read_settings<BucketSettings>(session, catalog::find_bucket(session, bucket).value_or(catalog::Bucket{}).id);
}

BucketSettings bucket_settings(catalog::Catalog& catalog, std::string_view bucket) {
  return catalog.store.read([&](sql::Session& session) { return bucket_settings(session, bucket); });
}

TableSettings change_settings(catalog::Catalog& catalog, const access::Origin& origin, const catalog::Entry& table,
                              const std::function<void(TableSettings&)>& change) {
  TableSettings settings;
  catalog.store.write([&](sql::Session& session) {
    catalog::reread(session, table);
    settings = read_settings<TableSettings>(session, table.id);
    change(settings);
    check(settings);
    write_settings(session, table.id, settings);
    look_again(session, table.id);
    origin.record(session, table.id);
  });
  return settings;
}

BucketSettings change_settings(catalog::Catalog& catalog, const access::Origin& origin, const catalog::Bucket& bucket,
                               const std::function<void(BucketSettings&)>& change) {
  BucketSettings settings;
  catalog.store.write([&](sql::Session& session) {
    catalog::confirm_bucket(session, bucket);
    settings = read_settings<BucketSettings>(session, bucket.id);
    change(settings);
    if (settings.unreferenced_ms < 0 || settings.non_current_ms < 0) refuse("The sweep's ages cannot be negative");
    write_settings(session, bucket.id, settings);
    for (const std::string& id :
         session.all("SELECT id FROM entries WHERE bucket = ?1 AND state = 'live'", {bucket.name}, &sql::Row::text)) {
      look_again(session, id);
    }
    origin.record(session, bucket.id);
  });
  return settings;
}

void switch_off_expiry(sql::Session& session, std::string_view table_id) {
  auto settings = read_settings<TableSettings>(session, table_id);
  settings.expiry = false;
  write_settings(session, table_id, settings);
}

}  // namespace nilas::maintenance
