#pragma once

#include "catalog/objects.h"

/// Walks over all that a catalog holds, with no transaction open during a visit.
namespace nilas::recovery {

/// The entries whose files are kept, in order of id, from the id `first` on. It ends when `visit` returns false.
void each_entry(catalog::Catalog& catalog, std::string first, const std::function<bool(const catalog::Entry&)>& visit);

using VisitFile = std::function<bool(const std::string& path, const storage::Content&)>;
/// The same for an entry's readable objects, in order of path. False when `visit` ended it.
bool each_file(catalog::Catalog& catalog, const catalog::Entry& entry, std::string first, const VisitFile& visit);

/// The tables that have a folder or a record in storage, whatever the catalog says.
void each_stored_folder(storage::ObjectStore& objects,
                        const std::function<void(const std::string& bucket, const std::string& id)>& visit);

std::int64_t total_bytes(catalog::Catalog& catalog);

/// Hands a whole file to `take`. Gives what is wrong with it, if anything, and lets through only what `take` throws.
std::optional<std::string> read_verified(storage::ObjectStore& objects, const storage::ObjectKey& key,
                                         const storage::Content& content,
                                         const std::function<void(std::string_view)>& take = {});

/// Gives what is wrong with the source's file, and then copies nothing.
std::optional<std::string> copy_verified(storage::ObjectStore& from, storage::ObjectStore& to,
                                         const storage::ObjectKey& key, const storage::Content& content);

/// Whether the catalog, as it is now, still has these bytes at that path.
bool still_has(catalog::Catalog& catalog, const catalog::Entry& entry, const std::string& path,
               const storage::Content& content);

/// Reads the entry's current metadata and every manifest of it. Throws, naming the file, unless all that they refer to
/// has a readable row.
void check_references(catalog::Catalog& catalog, const catalog::Entry& entry);

}  // namespace nilas::recovery
