#include "cli/first_start.h"

#include "base/error.h"
#include "catalog/namespaces.h"
#include "cli/command.h"
#include "cli/local_files.h"

namespace nilas::cli {
namespace {

void create_first_bucket(catalog::Catalog& catalog) {
  constexpr std::string_view name = "lake";
  const catalog::Levels levels{"default"};
  const std::optional<catalog::Bucket> existing = catalog::find_bucket(catalog, name);
  const catalog::Bucket bucket = existing ? *existing : catalog::create_bucket(catalog, {}, name);
  if (!catalog.store.read([&](sql::Session& session) { return catalog::find_namespace(session, name, levels); })) {
    catalog::create_namespace(catalog, {}, bucket, levels, {});
  }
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
  const auto install = [&](const access::KeyPair& key) {
    catalog.store.write([&](sql::Session& session) {
      access::install_admin_key(session, directory.master(), key, kept ? kept->id : "");
    });
  };
  if (!catalog.store.read([](sql::Session& session) { return access::find_principal(session, access::admin_role); })) {
    const access::KeyPair key = wanted.value_or(kept.value_or(access::KeyPair::random()));
    write_admin_key(data, key);
    create_first_bucket(catalog);
    install(key);
  } else if (wanted && wanted != kept) {
    install(*wanted);
    write_admin_key(data, *wanted);
  }
}

}  // namespace nilas::cli
