#include "cli/first_start.h"

#include "base/error.h"
#include "catalog/namespaces.h"
#include "cli/command.h"
#include "cli/local_files.h"
#include "storage/data_directory.h"

namespace nilas::cli {
namespace {

void create_first_bucket(catalog::Catalog& catalog) {
  constexpr std::string_view name = "lake";
  const catalog::Levels levels{"default"};
  try {
    if (!catalog::find_bucket(catalog, name)) catalog::create_bucket(catalog, {}, name);
  } catch (const Error& error) {
    // Another server is starting too.
    if (error.kind() != ErrorKind::already_exists) throw;
  }
  catalog::ensure_namespace(catalog, {}, catalog::get_bucket(catalog, name), levels);
}

}  // namespace

std::optional<access::KeyPair> admin_key_from_environment() {
  const std::optional<std::string> id = environment("NILAS_ADMIN_ACCESS_KEY_ID");
  const std::optional<std::string> secret = environment("NILAS_ADMIN_SECRET_ACCESS_KEY");
  if (!id && !secret) return std::nullopt;
  if (!id || !secret) refuse("Set both NILAS_ADMIN_ACCESS_KEY_ID and NILAS_ADMIN_SECRET_ACCESS_KEY, or neither");
  access::KeyPair key{*id, *secret};
  access::check_key(key);
  return key;
}

void prepare_installation(const storage::Folder& data, catalog::Catalog& catalog, access::Directory& directory,
                          const std::optional<access::KeyPair>& wanted) {
  const std::optional<access::KeyPair> kept = read_admin_key(data);
  const auto install = [&](sql::Session& session, const access::KeyPair& key) {
    access::install_admin_key(session, directory.master(), key, kept ? kept->id : "");
  };
  const auto is_new = [](sql::Session& session) { return !access::find_principal(session, access::admin_role); };
  if (catalog.store.read(is_new)) {
    const access::KeyPair key = wanted.value_or(kept.value_or(access::KeyPair::random()));
    write_admin_key(data, key);
    create_first_bucket(catalog);
    bool is_ours = true;
    catalog.store.write([&](sql::Session& session) {
      // Of several servers that start together, one makes up the key.
      is_ours = wanted || is_new(session);
      if (is_ours) install(session, key);
    });
    if (!is_ours) data.remove(storage::admin_key_name);
  } else if (wanted && wanted != kept) {
    catalog.store.write([&](sql::Session& session) { install(session, *wanted); });
    write_admin_key(data, *wanted);
  }
}

}  // namespace nilas::cli
