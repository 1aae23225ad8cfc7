#pragma once

#include "access/keys.h"
#include "base/encoding.h"

/// What each engine must be told to reach a bucket, for the command line and the console.
namespace nilas::api::admin {

struct ConnectTarget {
  std::string endpoint;
  access::KeyPair key;
  /// Empty for a long-term key.
  std::string session_token;
  /// The PEM file that a client must trust; empty when the system's authorities do, or there is no TLS.
  std::string trusted_file;
  std::string bucket;
  bool has_default_namespace = false;
  /// thrift://HOST:PORT, when the bucket is served as a Hive Metastore.
  std::string metastore;
};

struct ConnectSettings {
  Parameters values;
  /// The same in the engine's own format, ready to be saved.
  std::string text;
};

ConnectSettings spark_settings(const ConnectTarget& server);
/// Spark with Iceberg's Hive catalog, and with its FileSystem catalog. Both are for a warehouse bucket.
ConnectSettings spark_hive_settings(const ConnectTarget& server);
ConnectSettings spark_hadoop_settings(const ConnectTarget& server);
ConnectSettings pyiceberg_hive_settings(const ConnectTarget& server);
ConnectSettings pyiceberg_settings(const ConnectTarget& server);
ConnectSettings duckdb_settings(const ConnectTarget& server);
/// For `nilas`, `aws` and the AWS SDKs.
ConnectSettings shell_settings(const ConnectTarget& server);

}  // namespace nilas::api::admin
