#pragma once

#include "catalog/entry.h"
#include "storage/content.h"

/// The files of tables. A key is written once; its row decides that, and whether the file may be freed.
namespace nilas::catalog {

/// A key, as a path within the table or view that owns it.
struct ObjectAddress {
  Entry owner;
  std::string path;

  [[nodiscard]] storage::ObjectKey key() const { return owner.key(path); }
  /// Where a write is stored, if that is known beforehand.
  [[nodiscard]] std::optional<storage::ObjectKey> target() const {
    return owner.state == EntryState::loose ? std::nullopt : std::optional(key());
  }
};

struct Object {
  std::int64_t created_ms = 0;
  /// What is sent back with it, such as its content type.
  StringMap headers;
  storage::Content content;
  storage::ObjectKey key;
  /// A client has deleted it.
  bool deleted = false;
};

/// What the sweep must prove, and how long it must wait, before it frees a file.
enum class ObjectRole : std::uint8_t {
  /// No commit has named it since it was sent: its writer may be about to.
  upload,
  /// A commit has named it.
  named,
  /// The metadata file that a commit wrote, and that no commit has named.
  metadata,
};

std::string_view name_of(ObjectRole role);

/// Nothing when the key lies in no table, or in one that is dropped.
std::optional<ObjectAddress> locate_object(Catalog& catalog, std::string_view bucket, std::string_view key);
/// Throws `forbidden` unless `caller` has `privilege`, select or update, on the owner's files.
void require_file_access(const access::Caller& caller, access::Privilege privilege, const Entry& owner);

/// An object that a client has deleted is found until its file is freed. A version file has both its names.
std::optional<Object> find_object(Catalog& catalog, const Entry& owner, std::string_view path);
/// Whether any path starts with that of `prefix`.
bool has_objects_under(Catalog& catalog, const ObjectAddress& prefix);
/// The whole of a file that `uri` names within the owner's location, verified. It never opens any other.
/// Throws `invalid` when it lies elsewhere, does not exist, or is over `limit_bytes`.
std::string read_own_file(Catalog& catalog, const Entry& owner, std::string_view uri, std::size_t limit_bytes);

/// Sees what is at the key, or null, and throws to stop the write.
using WriteCondition = std::function<void(const Object*)>;

/// Stores an object and returns what is then at the key. A repeat of the same bytes succeeds and changes nothing;
/// other bytes throw `already_exists`. `also` runs in the transaction that makes it visible.
Object put_object(Catalog& catalog, const ObjectAddress& address, storage::StagedContent staged,
                  const StringMap& headers, const WriteCondition& condition = {},
                  const std::function<void(sql::Session&)>& also = {});
[[noreturn]] void fail_written_before(const ObjectAddress& address);
/// Records a client's delete. The file stays until it is proved that no snapshot needs it.
void delete_objects(Catalog& catalog, std::span<const ObjectAddress> addresses);
void delete_object(sql::Session& session, const Entry& owner, std::string_view stored_path);

/// For a file that the server has just published under a fresh name. The sweep frees one that has had no row for a day.
void insert_object(sql::Session& session, const Entry& owner, std::string_view path, const storage::Content& content,
                   ObjectRole role = ObjectRole::upload);
/// Whether a commit has named the file since it was sent.
bool is_named(sql::Session& session, const Entry& owner, std::string_view path);
/// For the files that a commit names: undoes a client's delete and the sweep's mark. Gives one that is absent or is
/// being freed, if there is any.
std::optional<std::string> retain_objects(sql::Session& session, const Entry& owner,
                                          std::span<const std::string> paths);
/// Keeps the key of a freed file from being written again for a week; see `Catalog::removals_may_be_late`.
void retire_key(sql::Session& session, const Entry& owner, std::string_view path);

/// Removes what writes that never finished have left. Only while nothing is writing.
void discard_claims(Catalog& catalog);

/// How rows hold headers and contents.
std::string headers_text(const StringMap& headers);
StringMap parse_headers(std::string_view text);
storage::Content read_content_columns(sql::Row& row);

}  // namespace nilas::catalog
