#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "access/privilege.h"

namespace nilas::sql {
class Session;
}

namespace nilas::access {

/// A bucket, namespace, table or view, as access control sees it.
struct Resource {
  /// The ids from its bucket down to itself, joined by spaces.
  std::string lineage;
  /// As the command line spells it.
  std::string name;

  [[nodiscard]] std::string_view id() const { return std::string_view(lineage).substr(lineage.rfind(' ') + 1); }
};

/// All that a user or a role may do, at one moment.
struct Rights {
  std::string id;
  std::string name;
  bool admin = false;
  /// By resource id, its own and its roles' together.
  std::map<std::string, Privileges, std::less<>> grants;
};

/// What a credential is good for. A temporary one carries this and no rights: those are looked up on each request.
struct Scope {
  /// The long-term key that it comes from.
  std::string key_id;
  std::optional<std::int64_t> expires_ms;
  /// When set, only this table's files.
  std::string table_id;
  /// When set, this role's rights in place of the user's.
  std::string role_id;
};

enum class CredentialKind : std::uint8_t { key, session, bearer };

/// Whoever made a request, once that is proved.
struct Caller {
  std::string user_id;
  std::string user_name;
  CredentialKind kind = CredentialKind::key;
  Scope scope;
  std::shared_ptr<const Rights> rights;
  /// The catalog store's stamp on its tables and views, as it was read with the caller's key.
  std::optional<std::int64_t> entries_stamp;

  /// The server itself, which may do anything.
  static const Caller& server();

  /// The one access decision.
  [[nodiscard]] Privileges held(const Resource& resource) const;
  [[nodiscard]] bool allows(Privilege privilege, const Resource& resource) const {
    return held(resource).has(privilege);
  }
  /// Throws `forbidden`, naming the first privilege that is missing and the command that grants it.
  void require(Privileges needed, const Resource& resource) const;

  [[nodiscard]] bool is_admin() const { return rights->admin && scope.table_id.empty(); }
  /// `action` completes "Only an admin may ...".
  void require_admin(std::string_view action) const;
};

/// Who asks for a change, and what must be stored with it.
struct Origin {
  const Caller* caller = &Caller::server();
  /// Runs inside the change's transaction, so that a receipt or an audit entry exists exactly when the change does.
  /// `result` is what a repeat of the request needs for its answer, such as the id of the table.
  std::function<void(sql::Session&, std::string_view result)> record = [](sql::Session&, std::string_view) {};
};

}  // namespace nilas::access
