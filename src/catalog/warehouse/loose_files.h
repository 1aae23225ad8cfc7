#pragma once

#include "catalog/objects.h"

/// The files of a warehouse bucket that belong to no table. They can be replaced and deleted as on any object store,
/// and nothing else ever removes them. Clients write a table's first files before the table exists, so those start
/// here too, and the commit that names them takes them in.
namespace nilas::catalog {

struct LooseFile {
  std::string owner_id;
  std::string key;
  /// A user's id.
  std::string sent_by;
  Object object;
};

/// The entry in the state `loose`; nothing for a table bucket.
std::optional<Entry> find_loose_owner(Catalog& catalog, std::string_view bucket);
/// Gives its id.
std::string create_loose_owner(sql::Session& session, const Bucket& bucket);
/// Throws `not_empty` while there is a file that is no folder's marker.
void drop_loose_owner(sql::Session& session, const Bucket& bucket);
/// For a rebuild, once the owner and its objects have their rows.
void reopen_warehouse(sql::Session& session, const Entry& owner);

/// Up to `count`, in order of key, from `first` on.
std::vector<LooseFile> loose_files_from(Catalog& catalog, const Entry& owner, std::string_view first,
                                        std::int64_t count);
std::optional<LooseFile> find_loose_file(Catalog& catalog, const Entry& owner, std::string_view key);
/// One that lies at a path of a table's location.
std::optional<LooseFile> find_loose_file_in(Catalog& catalog, const Entry& table, std::string_view path);
bool has_loose_files_of_others(Catalog& catalog, const Entry& table, std::string_view user_id);

/// Sees the file that is at the key, or null, in the transaction that replaces it, and throws to stop that.
using LooseCondition = std::function<void(const LooseFile*)>;
/// The address holds the owner and the key. `also` is as for `put_object`.
Object put_loose_file(Catalog& catalog, const ObjectAddress& address, std::string_view user_id,
                      storage::StagedContent staged, const StringMap& headers, const LooseCondition& condition,
                      const std::function<void(sql::Session&)>& also);
/// Does nothing if another file has replaced it.
void remove_loose_file(sql::Session& session, const LooseFile& file);
/// Frees the space of removed files, once their readers have had time to finish.
void free_removed_loose_files(Catalog& catalog);

/// Gives a table its own copy of each loose file at one of `paths`, and returns those. A table that has no row yet is
/// staged for that.
std::vector<LooseFile> copy_in_loose_files(Catalog& catalog, Entry& table, std::span<const std::string> paths);

}  // namespace nilas::catalog
