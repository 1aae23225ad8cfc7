#include "cli/local_files.h"

#include "base/json.h"

namespace nilas::cli {
namespace {

constexpr const char* server_file = "server.json";

/// Two text fields of a JSON file.
template <typename Pair>
std::optional<Pair> read_pair(const storage::Folder& data, const char* file, std::string_view first,
                              std::string_view second) {
  return data.read_file(file).transform([&](const std::string& text) {
    const std::string path = data.path() + '/' + file;
    const json::value value = parse_json(text, path);
    JsonFields fields(value, path);
    return Pair{fields.required<std::string>(first), fields.required<std::string>(second)};
  });
}

/// Leaves a file that is right as it is, so that a restart needs no free space for it.
void write_json(const storage::Folder& data, const char* file, const json::value& value) {
  const std::string text = to_text(value) + '\n';
  if (data.read_file(file) != text) data.write_file(file, text);
}

}  // namespace

std::optional<access::KeyPair> read_admin_key(const storage::Folder& data) {
  return read_pair<access::KeyPair>(data, storage::admin_key_name, "accessKeyId", "secretAccessKey");
}

void write_admin_key(const storage::Folder& data, const access::KeyPair& key) {
  write_json(data, storage::admin_key_name, {{"accessKeyId", key.id}, {"secretAccessKey", key.secret}});
}

std::optional<ServerAddress> read_server_address(const storage::Folder& data) {
  return read_pair<ServerAddress>(data, server_file, "endpoint", "certificateFile");
}

void write_server_address(const storage::Folder& data, const ServerAddress& address) {
  write_json(data, server_file, {{"endpoint", address.endpoint}, {"certificateFile", address.certificate_file}});
}

}  // namespace nilas::cli
