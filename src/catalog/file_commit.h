#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/update.h"

/// Commits by clients that write the whole metadata file themselves. What a commit needs of its caller depends on what
/// is in the file, so these functions decide on access too.
namespace nilas::catalog {

struct FileCommit {
  Loaded result;
  /// As `summarize_changes` gives them; none for a new table or a repeat.
  std::vector<iceberg::TableUpdate> changes;
};

/// The row for a table or view that `creator` makes at `location`: the one that it has staged there, else a new one.
Entry reservation_at(Catalog& catalog, const access::Caller& creator, EntryKind kind, const Namespace& space,
                     std::string name, std::string_view location);

/// Makes `file` the metadata of `seen`, which may be a reservation. Throws `commit_failed` if another commit has come
/// since. It takes no turn.
FileCommit commit_file(Catalog& catalog, const access::Origin& origin, const Entry& seen, const MetadataPtr& file);

/// The FileSystem catalog's commit: `text` as that version of the table at `prefix`. Version 1 creates the table, and
/// its namespace if need be. Throws `already_exists` when the version is another's; a repeat succeeds.
FileCommit commit_version(Catalog& catalog, const access::Origin& origin, const Bucket& bucket,
                          const std::string& prefix, std::int64_t version, std::string text);

}  // namespace nilas::catalog
