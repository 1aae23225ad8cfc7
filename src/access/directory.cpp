#include "access/directory.h"

#include "access/installation.h"
#include "access/principals.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"

namespace nilas::access {
namespace {

constexpr std::size_t remembered_keys = 32'768;
constexpr std::size_t remembered_grants = 262'144;
constexpr std::int64_t last_used_precision_ms = minute_ms;

struct Standing {
  std::int64_t access_revision = 0;
  std::int64_t entries_stamp = 0;
};

Standing standing_of(sql::Session& session) {
  return session
      .one("SELECT access_revision, entries_stamp FROM installation", {},
           [](sql::Row& row) { return Standing{row.integer(), row.integer()}; })
      .value_or(Standing{});
}

}  // namespace

Directory::Directory(storage::CatalogStore& store, MasterKey master)
    : store_(store), master_(std::move(master)), keys_(remembered_keys), rights_(remembered_grants) {
  store_.write([&](sql::Session& session) {
    if (!has_master_key(session)) adopt_master_key(session, master_);
    if (!is_master_key(session, master_)) {
      refuse(
          "The master key is not the one that protects this installation's secrets. Put the right one back in "
          "master.key or NILAS_MASTER_KEY. If it is lost, 'nilas data recover-admin --forget-keys' starts over with "
          "new access keys.");
    }
  });
}

FoundKey Directory::find_key(std::string_view id) {
  return store_.read([&](sql::Session& session) -> FoundKey {
    const auto [revision, stamp] = standing_of(session);
    if (auto known = keys_.find(id); known && known->revision == revision) return {std::move(known), stamp};
    const auto read_key = [&](sql::Row& row) {
      auto key = std::make_shared<OpenKey>(revision, std::string(id));
      key->secret = master_.unseal(row.text(), id);
      key->user_id = row.text();
      key->user_name = row.text();
      key->user_disabled = row.integer() != 0;
      key->expires_ms = row.optional_integer();
      key->last_used_ms = row.optional_integer().value_or(0);
      return key;
    };
    auto key = session.one(
        "SELECT k.sealed_secret, p.id, p.name, p.disabled, k.expires_ms, k.last_used_ms "
        "FROM access_keys k JOIN principals p ON p.id = k.principal WHERE k.id = ?1",
        {id}, read_key);
    if (key) keys_.put(id, *key);
    return {key.value_or(nullptr), stamp};
  });
}

Caller Directory::admit(const FoundKey& found, CredentialKind kind, Scope scope) {
  const OpenKey& key = *found.key;
  const std::int64_t now = now_ms();
  if (key.user_disabled) fail(ErrorKind::unauthenticated, "The user {} is disabled", key.user_name);
  if (key.expires_ms && now >= *key.expires_ms) {
    fail(ErrorKind::expired_token, "The access key {} expired at {}", key.id, iso_time(*key.expires_ms));
  }
  if (scope.expires_ms && now >= *scope.expires_ms) {
    fail(ErrorKind::expired_token, "The temporary credential expired at {}", iso_time(*scope.expires_ms));
  }
  std::shared_ptr<const Rights> rights = rights_of(key.user_id, key.revision);
  if (!scope.role_id.empty()) {
    if (!store_.read([&](sql::Session& session) { return may_assume(session, *rights, scope.role_id); })) {
      fail(ErrorKind::unauthenticated, "{} is no longer a member of the role that this credential is for",
           key.user_name);
    }
    rights = rights_of(scope.role_id, key.revision);
  }
  note_use(key, now);
  return {key.user_id, key.user_name, kind, std::move(scope), std::move(rights), found.entries_stamp};
}

Caller Directory::admit_user(std::string_view name) {
  const auto [revision, user] = store_.read([&](sql::Session& session) {
    return std::pair{standing_of(session).access_revision, find_principal(session, name)};
  });
  if (!user || user->kind != PrincipalKind::user)
    fail(ErrorKind::unauthenticated, "There is no user {0}. To make one: nilas user create {0}", name);
  if (user->disabled) fail(ErrorKind::unauthenticated, "The user {} is disabled", name);
  return {.user_id = user->id, .user_name = user->name, .rights = rights_of(user->id, revision)};
}

std::shared_ptr<const Rights> Directory::rights_of(const std::string& principal_id, std::int64_t revision) {
  std::shared_ptr<const CachedRights> cached = rights_.find(principal_id);
  if (!cached || cached->revision != revision) {
    cached = std::make_shared<const CachedRights>(
        revision, store_.read([&](sql::Session& session) { return read_rights(session, principal_id); }));
    rights_.put(principal_id, cached, cached->rights.grants.size() + 1);
  }
  return {cached, &cached->rights};
}

void Directory::note_use(const OpenKey& key, std::int64_t now) {
  std::int64_t noted = key.last_used_ms;
  if (now - noted < last_used_precision_ms || !key.last_used_ms.compare_exchange_strong(noted, now)) return;
  try {
    store_.write(
        [&](sql::Session& session) {
          session.execute("UPDATE access_keys SET last_used_ms = ?2 WHERE id = ?1 AND COALESCE(last_used_ms, 0) <= ?3",
                          {key.id, now, now - last_used_precision_ms});
        },
        storage::Durability::lazy);
  } catch (const Error& error) {
    log::at(log::Level::warning, "The use of access key {} was not recorded. {}", key.id, error.what());
  }
}

Rights read_rights(sql::Session& session, const std::string& principal_id) {
  Rights rights{.id = principal_id};
  const auto add = [&](const std::string& id, const std::string& name) {
    rights.admin = rights.admin || name == admin_role;
    session.each("SELECT resource, privilege FROM grants WHERE principal = ?1", {id}, [&](sql::Row& row) {
      Privileges& held = rights.grants[row.text()];
      held = held | parse_privileges(row.text());
    });
  };
  rights.name = session.one("SELECT name FROM principals WHERE id = ?1", {principal_id}, &sql::Row::text).value_or("");
  add(principal_id, rights.name);
  session.each("SELECT p.id, p.name FROM memberships m JOIN principals p ON p.id = m.role WHERE m.member = ?1",
               {principal_id}, [&](sql::Row& row) {
                 const std::string id = row.text();
                 add(id, row.text());
               });
  return rights;
}

bool may_assume(sql::Session& session, const Rights& user, std::string_view role_id) {
  return user.admin ? session.exists("SELECT 1 FROM principals WHERE id = ?1 AND kind = 'role'", {role_id})
                    : session.exists("SELECT 1 FROM memberships WHERE member = ?1 AND role = ?2", {user.id, role_id});
}

void note_access_change(sql::Session& session) {
  session.execute("UPDATE installation SET access_revision = access_revision + 1");
}

}  // namespace nilas::access
