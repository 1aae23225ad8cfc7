#pragma once

#include "catalog/publish.h"

/// Pointing a table or view at a metadata file that exists already. It must lie in that entry's own location, and is
/// checked as a commit is.
namespace nilas::catalog {

/// Checks `file`, which has no path unless it is stored. In a warehouse bucket its text becomes the next version.
Draft draft_from_file(Catalog& catalog, const Entry& entry, MetadataPtr file);

/// The entry that registering `uri` as `name` would revive or, with `overwrite`, repoint. Throws for any other case.
Entry registration_target(Catalog& catalog, EntryKind kind, const EntryName& name, std::string_view uri,
                          bool overwrite);

/// Makes `target` live as `name`, under its old id, with `uri` for its metadata.
Loaded register_entry(Catalog& catalog, const access::Origin& origin, const Entry& target, const Namespace& space,
                      const std::string& name, std::string_view uri);

/// A commit by a client that writes the metadata file itself. Throws `commit_failed` unless the pointer is still the
/// one in `seen`.
Loaded point_to(Catalog& catalog, const access::Origin& origin, const Entry& seen, std::string_view uri);

}  // namespace nilas::catalog
