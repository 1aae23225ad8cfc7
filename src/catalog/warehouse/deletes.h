#pragma once

#include "catalog/warehouse/loose_files.h"

namespace nilas::catalog {

/// One request's deletes in a warehouse bucket. A deleted key is gone at once, but for a file that its table needs,
/// which stays as it is. Deleting a table's current version drops the table, with all its files, into the trash.
class WarehouseDeletes {
 public:
  WarehouseDeletes(Catalog& catalog, const access::Caller& caller) : catalog_(catalog), caller_(caller) {}

  /// The address is as in keys.h. Throws `forbidden`, and then leaves the key out.
  void add(const ObjectAddress& address);
  /// `drop` must move a table to the trash.
  void apply(const std::function<void(const Entry&)>& drop);

 private:
  struct InTable {
    Entry table;
    std::vector<std::string> paths;
    bool has_version = false;
    bool has_hint = false;
    bool drops = false;
  };

  void add_loose(const ObjectAddress& address);
  void remove_files(const InTable& deletes);

  Catalog& catalog_;
  const access::Caller& caller_;
  std::vector<LooseFile> loose_;
  std::map<std::string, InTable> tables_;
};

/// The namespace that deleting this key alone would drop: its folder's marker, when nothing is in the folder.
std::optional<Namespace> empty_namespace_at(Catalog& catalog, const ObjectAddress& address);

}  // namespace nilas::catalog
