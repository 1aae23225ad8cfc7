#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/manifest/manifest_file.h"
#include "maintenance/job.h"

/// What jobs ask of their table again and again while they run.
namespace nilas::maintenance {

/// The job's table as it is now, under whatever name. Throws `no_such_table` once it is dropped or unregistered.
catalog::Loaded load_live(const Job& job);

/// Whether the row has Iceberg table metadata: it is no view, and was not created without a schema.
bool has_table_metadata(const catalog::Entry& entry);

/// False when the property `gc.enabled` forbids removing anything.
bool gc_enabled(const iceberg::TableMetadata& table);

/// Throws `invalid` or `corrupt`, naming the file, when it is absent or damaged.
std::string read_manifest_file(const Job& job, const std::string& uri);
std::vector<iceberg::ManifestFile> manifests_of(const Job& job, const iceberg::Snapshot& snapshot);

/// Records a commit of the server's own in the audit log, as a step of its transaction.
void audit_commit(sql::Session& session, const catalog::Entry& table, std::string_view action, std::string detail);

/// Throws `overloaded` when the server is stopping.
void check_not_stopped(const Job& job);

}  // namespace nilas::maintenance
