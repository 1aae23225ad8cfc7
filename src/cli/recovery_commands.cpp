#include <fmt/format.h>

#include "access/audit.h"
#include "access/installation.h"
#include "base/error.h"
#include "cli/access_commands.h"
#include "cli/local_files.h"
#include "cli/local_installation.h"
#include "cli/master_key_file.h"
#include "cli/output.h"
#include "storage/data_directory.h"

namespace nilas::cli {
namespace {

/// Empty when the file is missing or damaged, which may be why the admin is locked out.
std::string kept_key_id(const storage::Folder& data) {
  try {
    return read_admin_key(data).value_or(access::KeyPair{}).id;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    return "";
  }
}

void install(const storage::Folder& data, storage::CatalogStore& store, const access::KeyPair& key) {
  const access::Directory directory(store, open_master_key(data, store));
  const std::string replaced = kept_key_id(data);
  store.write([&](sql::Session& session) { install_admin_key(session, directory.master(), key, replaced); });
}

/// Returns how many keys were deleted.
std::int64_t install_alone(const storage::Folder& data, storage::CatalogStore& store, const access::KeyPair& key) {
  const access::MasterKey master = replace_master_key(data, store);
  std::int64_t deleted = 0;
  store.write([&](sql::Session& session) {
    deleted = adopt_master_key(session, master);
    append_audit(session, access::local_change("ForgetKeys", "master key", fmt::format("{} deleted", deleted)));
    install_admin_key(session, master, key, "");
  });
  return deleted;
}

void recover_admin(const Arguments& arguments) {
  const storage::Folder data = open_own_installation(arguments);
  const BackEnds back_ends = back_ends_of(arguments);
  check_back_ends(data, back_ends);
  // A server that ran on would keep the old master key, or find its tables changed.
  std::optional<storage::DataDirectory> locked;
  if (arguments.has("--forget-keys") || !is_up_to_date(data)) locked.emplace(data.path());
  const std::unique_ptr<storage::CatalogStore> store = back_ends.open_catalog_store(data);
  const access::KeyPair key = access::KeyPair::random();
  std::string advice = "'nilas key list admin' shows any others that it has.";
  if (arguments.has("--forget-keys")) {
    advice = fmt::format("Every other key ({}) is deleted. Give each user a new one: nilas key create USER",
                         install_alone(data, *store, key));
  } else {
    install(data, *store, key);
  }
  write_admin_key(data, key);
  print_result(arguments, {{"user", access::admin_user}, {"accessKeyId", key.id}, {"secretAccessKey", key.secret}},
               fmt::format("The user admin has the new key {}, kept in {}/{}. {}", key.id, data.path(),
                           storage::admin_key_name, advice));
}

}  // namespace

CommandGroup recovery_commands() {
  Command command{
      .verb = "recover-admin",
      .summary = "Give the user admin a new key, whether or not the server is running",
      .options = back_end_options(
          {data_option,
           {"--forget-keys", "The master key is lost: delete every access key. Stop the server first", Takes::nothing},
           {"--json", "Print JSON, with the secret, for scripts", Takes::nothing}}),
      .examples = "nilas data recover-admin\nnilas data recover-admin --data /srv/nilas --forget-keys",
      .run = recover_admin};
  return {.noun = "data", .commands = {std::move(command)}};
}

}  // namespace nilas::cli
