#include "maintenance/live_table.h"

#include "access/audit.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/properties.h"

namespace nilas::maintenance {

catalog::Loaded load_live(const Job& job) {
  std::optional<catalog::Entry> entry = catalog::find_entry_by_id(job.catalog, job.table.id);
  if (!entry || entry->state != catalog::EntryState::live) catalog::fail_no_such_entry(job.table.kind, job.table.name);
  return catalog::load(job.catalog, std::move(*entry));
}

bool has_table_metadata(const catalog::Entry& entry) {
  return entry.kind == catalog::EntryKind::table && !entry.metadata_path.empty();
}

bool gc_enabled(const iceberg::TableMetadata& table) {
  return iceberg::boolean_property(table.properties, "gc.enabled", true);
}

std::string read_manifest_file(const Job& job, const std::string& uri) {
  check_not_stopped(job);
  return catalog::read_own_file(job.catalog, job.table, uri, limits::manifest_file_bytes);
}

std::vector<iceberg::ManifestFile> manifests_of(const Job& job, const iceberg::Snapshot& snapshot) {
  return iceberg::read_manifests_of(snapshot, [&](const std::string& uri) { return read_manifest_file(job, uri); });
}

void audit_commit(sql::Session& session, const catalog::Entry& table, std::string_view action, std::string detail) {
  access::append_audit(session, {.who = access::Caller::server().user_name,
                                 .action = std::string(action),
                                 .subject = table.name.spelled(),
                                 .detail = std::move(detail)});
}

void check_not_stopped(const Job& job) {
  if (job.stop.stop_requested()) fail(ErrorKind::overloaded, "The server stopped before the job had finished");
}

}  // namespace nilas::maintenance
