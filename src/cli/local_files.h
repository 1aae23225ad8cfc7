#pragma once

#include "access/keys.h"
#include "storage/data_directory.h"

/// The small files by which the command line on the server's machine finds it. Only their owner can read them.
namespace nilas::cli {

inline constexpr std::string_view default_data_directory = "./nilas-data";

std::optional<access::KeyPair> read_admin_key(const storage::Folder& data);
void write_admin_key(const storage::Folder& data, const access::KeyPair& key);

/// Where the server that last ran on this directory listens.
struct ServerAddress {
  std::string endpoint;
  /// Its certificate, if it speaks TLS.
  std::string certificate_file;
};

std::optional<ServerAddress> read_server_address(const storage::Folder& data);
void write_server_address(const storage::Folder& data, const ServerAddress& address);

}  // namespace nilas::cli
