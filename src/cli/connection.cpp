#include "cli/connection.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/local_files.h"

namespace nilas::cli {
namespace {

/// Takes a catalog's address too. With no scheme it is https on the ports 443 and 8443 and for a bare host name that
/// has a dot, else http.
std::string parse_endpoint(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  std::string_view rest = lower;
  std::string_view scheme;
  if (const std::size_t end = rest.find("://"); end != std::string_view::npos) {
    scheme = rest.substr(0, end);
    rest.remove_prefix(end + 3);
  }
  for (const std::string_view suffix : {"/v1", "/iceberg", ""}) {
    while (rest.ends_with('/')) rest.remove_suffix(1);
    if (rest.ends_with(suffix)) rest.remove_suffix(suffix.size());
  }
  if (scheme.empty()) {
    const bool is_public_name = rest.contains('.') && !rest.contains(':');
    scheme = is_public_name || rest.ends_with(":443") || rest.ends_with(":8443") ? "https" : "http";
  }
  if ((scheme != "http" && scheme != "https") || rest.empty() || rest.find_first_of("/?#@ ") != std::string::npos) {
    refuse("The endpoint must be like https://nilas.example.com or http://127.0.0.1:8181, not '{}'", text);
  }
  return fmt::format("{}://{}", scheme, rest);
}

std::optional<access::KeyPair> key_from_environment() {
  const std::optional<std::string> id = environment("AWS_ACCESS_KEY_ID");
  const std::optional<std::string> secret = environment("AWS_SECRET_ACCESS_KEY");
  if (!id && !secret) return std::nullopt;
  if (!id || !secret) refuse("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  return access::KeyPair{*id, *secret};
}

/// Nothing when no server has run there. The key is blank if its file has been taken away.
std::optional<Connection> local_server(const std::string& directory) {
  std::error_code error;
  if (!std::filesystem::is_directory(directory, error)) return std::nullopt;
  const storage::Folder data(directory);
  return read_server_address(data).transform([&](const ServerAddress& address) {
    return Connection{.endpoint = address.endpoint,
                      .key = read_admin_key(data).value_or(access::KeyPair{}),
                      .data_directory = directory,
                      .certificate_file = address.certificate_file};
  });
}

std::string with_numeric_loopback(std::string endpoint) {
  constexpr std::string_view name = "//localhost:";
  const std::size_t start = endpoint.find(name);
  return start == std::string::npos ? endpoint : endpoint.replace(start, name.size(), "//127.0.0.1:");
}

Connection server_at(const std::string& endpoint, const std::string& directory) {
  try {
    std::optional<Connection> local = local_server(directory);
    if (local && local->endpoint == with_numeric_loopback(endpoint)) return std::move(*local);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another user's data directory is no reason to fail.
  }
  return {.endpoint = endpoint};
}

Connection server_of(const std::string& directory) {
  std::optional<Connection> local = local_server(directory);
  if (!local) {
    refuse(
        "No server has run on the data directory {}. Start one with 'nilas serve', give its directory with --data, or "
        "set NILAS_ENDPOINT, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
        directory);
  }
  return std::move(*local);
}

}  // namespace

std::vector<Option> client_options(std::vector<Option> own) {
  own.push_back({"--endpoint", "The server's address; the default is NILAS_ENDPOINT, else the local server"});
  own.push_back({"--data", "The local server's data directory; the default is NILAS_DATA, else ./nilas-data"});
  own.push_back({"--json", "Print JSON, for scripts", Takes::nothing});
  return own;
}

std::string data_directory_of(const Arguments& arguments) {
  return arguments.find("--data").value_or(environment("NILAS_DATA").value_or(std::string(default_data_directory)));
}

std::optional<std::string> named_endpoint(const Arguments& arguments) {
  if (arguments.has("--endpoint") || arguments.has("--data")) return arguments.find("--endpoint");
  return environment("NILAS_ENDPOINT");
}

Connection find_server(const Arguments& arguments) {
  const std::string directory = data_directory_of(arguments);
  const std::optional<std::string> endpoint = named_endpoint(arguments);

  Connection connection = endpoint ? server_at(parse_endpoint(*endpoint), directory) : server_of(directory);
  connection.ca_bundle = environment("AWS_CA_BUNDLE").value_or("");
  // With no endpoint beside them, the AWS_* variables are most likely meant for AWS.
  if (!endpoint && !connection.key.id.empty()) return connection;
  if (std::optional<access::KeyPair> key = key_from_environment()) {
    connection.key = std::move(*key);
    connection.session_token = environment("AWS_SESSION_TOKEN").value_or("");
  }
  if (connection.key.id.empty()) {
    refuse("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to a key of the server at {}", connection.endpoint);
  }
  return connection;
}

}  // namespace nilas::cli
