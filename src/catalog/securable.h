#pragma once

#include "catalog/entry.h"

/// The things that a grant can be on, found by the names that people type.
namespace nilas::catalog {

struct Securable {
  access::Resource resource;
  /// bucket, namespace, table or view.
  std::string_view kind;
  /// A table or view keeps its grants in the trash.
  EntryState state = EntryState::live;

  /// Those of `privileges` that mean something here: nothing can be created in a table.
  [[nodiscard]] access::Privileges applicable(access::Privileges privileges) const;
};

std::optional<Securable> find_securable_by_id(sql::Session& session, std::string_view id);

/// Throws `invalid` unless it is one that a `Securable` can have.
void check_kind(std::string_view kind);

/// `name` is BUCKET[.NAMESPACE[.TABLE]], or an id. `kind` may be left out unless a namespace and a table or view share
/// the name. Throws `not_found` or `invalid`.
Securable get_securable(sql::Session& session, std::string_view name, std::optional<std::string_view> kind);

}  // namespace nilas::catalog
