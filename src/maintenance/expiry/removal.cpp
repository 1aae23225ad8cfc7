#include "maintenance/expiry/removal.h"

#include "catalog/publish.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

catalog::Draft draft_of(const catalog::Loaded& base, const Removal& removal) {
  const iceberg::TableMetadata& before = base.metadata->table();
  iceberg::TableMetadata after = iceberg::apply(&before, removal.updates, now_ms()).value_or(before);
  if (removal.clears_log) {
    after.metadata_log.clear();
  } else {
    iceberg::supersede(after, base.entry.metadata_location(), before.last_updated_ms);
  }
  catalog::Draft draft{.entry = base.entry};
  draft.write(std::move(after));
  return draft;
}

}  // namespace

void commit_removal(const Job& job, std::string_view action,
                    const std::function<Removal(const iceberg::TableMetadata&)>& plan) {
  if (plan(load_live(job).metadata->table()).empty() || job.dry_run) return;
  const catalog::TableTurn turn(job.catalog, job.table.id);
  catalog::until_published([&] {
    check_not_stopped(job);
    const catalog::Loaded base = load_live(job);
    const Removal removal = plan(base.metadata->table());
    if (removal.empty()) return true;
    catalog::Draft draft = draft_of(base, removal);
    return catalog::publish(job.catalog, {&draft, 1},
                            [&](sql::Session& session) { audit_commit(session, base.entry, action, removal.detail); });
  });
}

}  // namespace nilas::maintenance
