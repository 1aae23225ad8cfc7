#include "cli/master_key_file.h"

#include <fmt/format.h>

#include "access/installation.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "storage/data_directory.h"

namespace nilas::cli {
namespace {

constexpr const char* key_variable = "NILAS_MASTER_KEY";

access::MasterKey make_key_file(const storage::Folder& data) {
  const std::string hex = access::MasterKey::generate();
  data.write_file(storage::master_key_name, hex + '\n');
  return access::MasterKey(hex);
}

bool opens(storage::CatalogStore& store, const std::optional<std::string>& hex) {
  try {
    return hex && store.read([&](sql::Session& session) { return is_master_key(session, access::MasterKey(*hex)); });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    return false;
  }
}

}  // namespace

access::MasterKey open_master_key(const storage::Folder& data, storage::CatalogStore& store) {
  if (const auto hex = environment(key_variable).or_else([&] { return data.read_file(storage::master_key_name); })) {
    return access::MasterKey(*hex);
  }
  if (store.is_shared())
    refuse(
        "With --catalog, set {} to the same 64 hex digits on every server. For a new installation: openssl rand -hex "
        "32",
        key_variable);
  if (store.read(access::has_master_key)) {
    refuse(
        "{}/{} is missing, and the stored access keys cannot be read without it. Put it back, or set {}. If it is "
        "lost, 'nilas data recover-admin --forget-keys' starts over with new access keys; no table is affected.",
        data.path(), storage::master_key_name, key_variable);
  }
  return make_key_file(data);
}

access::MasterKey replace_master_key(const storage::Folder& data, storage::CatalogStore& store) {
  const std::optional<std::string> given = environment(key_variable);
  const std::optional<std::string> kept = data.read_file(storage::master_key_name);
  if (opens(store, given) || opens(store, kept)) {
    refuse(
        "The master key is not lost: {} holds it, so leave out --forget-keys. To replace it all the same, and delete "
        "every access key, take it away first.",
        opens(store, given) ? key_variable : storage::master_key_name);
  }
  if (given) return access::MasterKey(*given);
  if (kept) data.write_file(fmt::format("{}.{}", storage::master_key_name, now_ms()), *kept);
  return make_key_file(data);
}

}  // namespace nilas::cli
