#pragma once

#include "catalog/objects.h"
#include "catalog/warehouse/loose_files.h"

/// A warehouse bucket as its clients see it: the tables' files, the loose files, a marker for each namespace's folder,
/// and each table's version hint. An address is in a table, or holds the loose owner and a whole key. Whoever gives an
/// address in a table has checked `require_file_access`; for the others these functions decide on access.
namespace nilas::catalog {

/// What a read of a key finds.
struct ShownObject {
  Object object;
  /// Set for one that is made up, and not stored.
  std::optional<std::string> bytes;
};

ShownObject folder_marker(std::int64_t created_ms);
/// Nothing while the entry has no version.
std::optional<ShownObject> version_hint(const Entry& table);

/// A FileSystem catalog deletes the version hint, checks that it is gone, and moves a new one there. That one look of
/// that client must miss it, on any server; otherwise the client would log a failure and leave its file behind.
void note_hint_deleted(Catalog& catalog, const Entry& table, std::string_view client);
bool take_hint_deletion(Catalog& catalog, const Entry& table, std::string_view client);

/// Works for the addresses of table buckets too.
std::optional<ShownObject> find_shown(Catalog& catalog, const access::Caller& caller, const ObjectAddress& address);

/// Whether `caller` holds `privilege` where the file lies, or sent it and may still create tables there. With no
/// file, whether it may send one.
bool may_use(const access::Caller& caller, access::Privilege privilege, const access::Resource& container,
             const LooseFile* file);
/// Throws `forbidden` unless `caller` may write the loose key, as it is now.
void require_loose_write(Catalog& catalog, const access::Caller& caller, const ObjectAddress& address);

/// As `put_object`, for any address but that of a version. The marker of a folder of warehouse/ creates its namespace.
Object write_key(Catalog& catalog, const access::Origin& origin, const ObjectAddress& address,
                 storage::StagedContent staged, const StringMap& headers, const WriteCondition& condition,
                 const std::function<void(sql::Session&)>& also = {});

/// Lets the manifests of a dropped table be read for a while: Hive clients purge a table after they drop it.
void allow_purge(sql::Session& session, const Entry& table);

}  // namespace nilas::catalog
