#pragma once

#include "catalog/namespaces.h"

namespace nilas::catalog {

enum class EntryKind : std::uint8_t { table, view };

enum class EntryState : std::uint8_t {
  /// A location reserved for a table that is being created. It has no name yet, and its files can be written.
  staged,
  live,
  /// In the trash: its files answer 404, and are freed in time.
  dropped,
  /// Out of the catalog, but its files stay readable and are never freed unasked.
  unregistered,
  /// Its files are being freed.
  condemned,
  /// No table: the owner of those files of a warehouse bucket that lie in none.
  loose,
};

std::string_view name_of(EntryKind kind);
std::string_view name_of(EntryState state);
/// Each throws `corrupt` for another name.
EntryKind parse_entry_kind(std::string_view name);
EntryState parse_entry_state(std::string_view name);

/// The row of a table or view. The two share one set of names.
struct Entry {
  std::string id;
  EntryKind kind = EntryKind::table;
  EntryState state = EntryState::live;
  EntryName name;
  /// That of its namespace.
  std::string lineage;
  /// Its location within the bucket: its id, or in a warehouse bucket a path.
  std::string prefix;
  /// The current metadata file, within the location. Empty while there is none.
  std::string metadata_path;
  /// The number that the next metadata file's name starts with.
  std::int64_t metadata_version = 0;
  /// 0 until the row is stored.
  std::int64_t revision = 0;
  /// A user's id.
  std::string created_by;
  std::int64_t created_ms = 0;
  std::int64_t updated_ms = 0;
  /// How its own metadata spells its location. Its clients may know no other.
  std::string scheme = "s3";

  /// A row to be, with a new id and a location of its own. Throws `invalid` for a bad name.
  static Entry make(EntryKind kind, const Namespace& space, std::string name, const access::Caller& creator);

  void move_to(const Namespace& space, std::string new_name);

  /// Whether clients find it by its path, and list its files.
  [[nodiscard]] bool is_in_warehouse() const { return prefix != id; }
  /// Where its files are stored, whatever its location.
  [[nodiscard]] std::string folder() const { return name.bucket + '/' + id; }
  [[nodiscard]] std::string location() const { return scheme + "://" + name.bucket + '/' + prefix; }
  [[nodiscard]] std::string metadata_location() const { return location() + '/' + shown_path(metadata_path); }
  /// The path by which clients know a stored file. It differs only for a version file.
  [[nodiscard]] std::string shown_path(std::string_view stored_path) const;
  [[nodiscard]] storage::ObjectKey key(std::string path) const { return {folder(), std::move(path)}; }
  /// The path of an address within the location, pointing into `uri`; nothing when it lies elsewhere.
  [[nodiscard]] std::optional<std::string_view> path_of(std::string_view uri) const;

  [[nodiscard]] access::Resource resource() const { return {lineage + ' ' + id, name.spelled()}; }
  [[nodiscard]] access::Resource namespace_resource() const { return {lineage, spell(name.bucket, name.levels)}; }
};

/// Throws `no_such_table` or `no_such_view`.
[[noreturn]] void fail_no_such_entry(EntryKind kind, const EntryName& name);

}  // namespace nilas::catalog
