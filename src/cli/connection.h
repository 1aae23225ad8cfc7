#pragma once

#include "access/keys.h"
#include "cli/command.h"

namespace nilas::cli {

/// Which server a command talks to, and as whom.
struct Connection {
  /// SCHEME://HOST[:PORT]
  std::string endpoint;
  access::KeyPair key;
  /// Empty for a long-term key.
  std::string session_token;
  /// AWS_CA_BUNDLE; empty for the system's authorities.
  std::string ca_bundle;
  /// These two are set when the server is that of the local data directory, the second if it speaks TLS.
  std::string data_directory;
  std::string certificate_file;
};

/// A command's own options, followed by those that every client of the server takes: --endpoint, --data and --json.
std::vector<Option> client_options(std::vector<Option> own = {});

/// --data, else NILAS_DATA, else the default.
std::string data_directory_of(const Arguments& arguments);

/// --endpoint; else NILAS_ENDPOINT, unless --data is given.
std::optional<std::string> named_endpoint(const Arguments& arguments);

/// The server at --endpoint or NILAS_ENDPOINT, with the key in the AWS_* variables; else the one that runs on the local
/// data directory, with its admin key. That key is used for no other address. Throws, saying what to set.
Connection find_server(const Arguments& arguments);

}  // namespace nilas::cli
