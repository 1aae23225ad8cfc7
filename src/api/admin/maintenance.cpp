#include "api/admin/maintenance.h"

#include "api/admin/names.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"

namespace nilas::api::admin {

using maintenance::JobKind;
using maintenance::Strategy;

catalog::Entry authorized_table(Call& call, access::Privileges needed) {
  catalog::Entry table =
      catalog::get_entry(call.catalog, catalog::EntryKind::table, parse_entry_name(call.capture("table")));
  call.require(needed, table.resource());
  return table;
}

Strategy strategy_for(catalog::Catalog& catalog, const catalog::Entry& table, std::string_view name) {
  const Strategy strategy = maintenance::parse_strategy(name);
  if (strategy != Strategy::sort && strategy != Strategy::z_order) return strategy;
  if (table.metadata_path.empty() ||
      catalog::load(catalog, table).metadata->table().default_sort_order().fields.empty()) {
    refuse("The strategy {} needs a sort order, and {} has none. In Spark: ALTER TABLE ... WRITE ORDERED BY ...",
           name_of(strategy), table.name.spelled());
  }
  return strategy;
}

std::vector<AutomaticJob> automatic_jobs(catalog::Catalog& catalog, const catalog::Entry& table) {
  const maintenance::TableSettings settings = maintenance::table_settings(catalog, table);
  const auto job = [&](JobKind kind, bool enabled) {
    return AutomaticJob{kind, enabled, maintenance::job_status(catalog, table.id, kind)};
  };
  return {job(JobKind::compaction, settings.compaction), job(JobKind::expiry, settings.expiry),
          job(JobKind::sweep, maintenance::bucket_settings(catalog, table.name.bucket).sweep)};
}

}  // namespace nilas::api::admin
