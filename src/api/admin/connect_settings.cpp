#include "api/admin/connect_settings.h"

#include <fmt/format.h>

#include "api/exchange.h"
#include "base/json.h"
#include "base/text.h"

namespace nilas::api::admin {
namespace {

const std::string region(default_region);

/// Adds the key, as the properties PREFIXaccess-key-id and so on.
void add_key(Parameters& settings, const std::string& prefix, const ConnectTarget& server) {
  settings.emplace_back(prefix + "access-key-id", server.key.id);
  settings.emplace_back(prefix + "secret-access-key", server.key.secret);
  if (!server.session_token.empty()) settings.emplace_back(prefix + "session-token", server.session_token);
}

/// `text` with each `special` written twice.
std::string doubled(std::string_view text, char special) {
  std::string result;
  for (const char c : text) result.append(c == special ? 2 : 1, c);
  return result;
}

/// `properties` are those of the catalog.
ConnectSettings spark_file(const ConnectTarget& server, Parameters properties, const Parameters& others,
                           std::string_view jars) {
  const std::string catalog = "spark.sql.catalog." + server.bucket;
  Parameters settings{{"spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"},
                      {"spark.sql.defaultCatalog", server.bucket},
                      {catalog, "org.apache.iceberg.spark.SparkCatalog"}};
  if (server.has_default_namespace) properties.emplace_back("default-namespace", "default");
  for (const auto& [name, value] : properties) settings.emplace_back(fmt::format("{}.{}", catalog, name), value);
  settings.append_range(others);
  std::string text = fmt::format(
      "# For spark-sql, pyspark or spark-submit --properties-file. Keep it private: it holds a secret key.\n"
      "# Spark also needs the jars iceberg-spark-runtime and {}.\n",
      jars);
  if (const std::string& file = server.trusted_file; !file.empty()) {
    text += fmt::format("# Java must trust {}: add it to the trust store with keytool -importcert.\n",
                        doubled(printable(file), '\\'));
  }
  for (const auto& [name, value] : settings) text += fmt::format("{}={}\n", name, doubled(value, '\\'));
  return {settings, text};
}

/// Hadoop's S3 client, for this bucket alone and however an address is spelled.
ConnectSettings spark_file_with_s3a(const ConnectTarget& server, Parameters properties) {
  Parameters options{{"endpoint", server.endpoint},
                     {"endpoint.region", region},
                     {"path.style.access", "true"},
                     {"access.key", server.key.id},
                     {"secret.key", server.key.secret}};
  if (!server.session_token.empty()) options.emplace_back("session.token", server.session_token);
  Parameters settings;
  for (const char* scheme : {"oss", "s3"})
    settings.emplace_back(fmt::format("spark.hadoop.fs.{}.impl", scheme), "org.apache.hadoop.fs.s3a.S3AFileSystem");
  for (const auto& [name, value] : options)
    settings.emplace_back(fmt::format("spark.hadoop.fs.s3a.bucket.{}.{}", server.bucket, name), value);
  return spark_file(server, std::move(properties), settings,
                    "hadoop-aws, in the version of its Hadoop, with the AWS SDK that this needs");
}

ConnectSettings pyiceberg_file(const ConnectTarget& server, const Parameters& settings) {
  // A JSON string is also one in YAML.
  const auto quoted = [](const std::string& value) { return to_text(json::value(value)); };
  std::string text = fmt::format(
      "# Save as .pyiceberg.yaml in the working or home folder. Keep it private: it holds a secret key.\n"
      "default-catalog: {0}\ncatalog:\n  {0}:\n",
      quoted(server.bucket));
  for (const auto& [name, value] : settings) text += fmt::format("    {}: {}\n", name, quoted(value));
  if (const std::string& file = server.trusted_file; !file.empty()) {
    text += fmt::format(
        "    # PyArrow reads the files, and needs this in SSL_CERT_FILE too.\n    ssl:\n      cabundle: {}\n",
        quoted(file));
  }
  return {settings, text};
}

}  // namespace

ConnectSettings spark_settings(const ConnectTarget& server) {
  Parameters properties{{"type", "rest"},
                        {"uri", server.endpoint + "/iceberg"},
                        {"warehouse", server.bucket},
                        {"rest.auth.type", "sigv4"},
                        {"rest.signing-name", "s3tables"},
                        {"rest.signing-region", region}};
  add_key(properties, "rest.", server);
  return spark_file(server, std::move(properties), {}, "iceberg-aws-bundle");
}

ConnectSettings spark_hive_settings(const ConnectTarget& server) {
  return spark_file_with_s3a(server,
                             {{"catalog-impl", "org.apache.iceberg.hive.HiveCatalog"}, {"uri", server.metastore}});
}

ConnectSettings spark_hadoop_settings(const ConnectTarget& server) {
  return spark_file_with_s3a(server,
                             {{"type", "hadoop"}, {"warehouse", fmt::format("s3a://{}/warehouse", server.bucket)}});
}

ConnectSettings pyiceberg_hive_settings(const ConnectTarget& server) {
  Parameters settings{{"type", "hive"},
                      {"uri", server.metastore},
                      {"s3.endpoint", server.endpoint},
                      {"s3.region", region},
                      {"s3.force-virtual-addressing", "false"}};
  add_key(settings, "s3.", server);
  return pyiceberg_file(server, settings);
}

// PyIceberg and DuckDB sign in by OAuth2 where they can, which takes no further package. A temporary key can only sign.

ConnectSettings pyiceberg_settings(const ConnectTarget& server) {
  const std::string& bucket = server.bucket;
  Parameters settings{{"type", "rest"}, {"uri", server.endpoint + "/iceberg"}, {"warehouse", bucket}};
  if (server.session_token.empty()) {
    settings.emplace_back("credential", server.key.id + ':' + server.key.secret);
    settings.emplace_back("oauth2-server-uri", server.endpoint + "/iceberg/v1/oauth/tokens");
  } else {
    settings.append_range(
        Parameters{{"rest.sigv4-enabled", "true"}, {"rest.signing-name", "s3tables"}, {"rest.signing-region", region}});
    add_key(settings, "client.", server);
  }
  return pyiceberg_file(server, settings);
}

ConnectSettings duckdb_settings(const ConnectTarget& server) {
  const std::string& bucket = server.bucket;
  const auto quoted = [](std::string_view value) { return '\'' + doubled(value, '\'') + '\''; };
  std::string text =
      "-- For duckdb -init FILE. Keep it private: it holds a secret key.\n"
      "INSTALL iceberg;\nINSTALL httpfs;\nLOAD iceberg;\nLOAD httpfs;\n";
  if (const std::string& file = server.trusted_file; !file.empty()) {
    text += fmt::format("SET ca_cert_file = {};\n", quoted(file));
  }
  std::string sign_in = fmt::format("CLIENT_ID {}, CLIENT_SECRET {},\n  OAUTH2_SERVER_URI {}", quoted(server.key.id),
                                    quoted(server.key.secret), quoted(server.endpoint + "/iceberg/v1/oauth/tokens"));
  if (!server.session_token.empty()) {
    text += fmt::format(
        "CREATE OR REPLACE SECRET nilas (\n  TYPE s3, KEY_ID {}, SECRET {}, SESSION_TOKEN {},\n"
        "  REGION '{}', SCOPE 's3://{}/', ENDPOINT {}, URL_STYLE 'path', USE_SSL {});\n",
        quoted(server.key.id), quoted(server.key.secret), quoted(server.session_token), region, bucket,
        quoted(server.endpoint.substr(server.endpoint.find("//") + 2)), server.endpoint.starts_with("https:"));
    sign_in =
        fmt::format("AUTHORIZATION_TYPE 'sigv4', SECRET 'nilas', SIGV4_SERVICE 's3tables', SIGV4_REGION '{}'", region);
  }
  text += fmt::format("ATTACH '{0}' AS \"{0}\" (\n  TYPE iceberg, ENDPOINT {1},\n  {2});\n", bucket,
                      quoted(server.endpoint + "/iceberg"), sign_in);
  return {{{"sql", text}}, text};
}

ConnectSettings shell_settings(const ConnectTarget& server) {
  Parameters settings{{"NILAS_ENDPOINT", server.endpoint},
                      {"AWS_ENDPOINT_URL", server.endpoint},
                      {"AWS_REGION", region},
                      {"AWS_DEFAULT_REGION", region},
                      {"AWS_ACCESS_KEY_ID", server.key.id},
                      {"AWS_SECRET_ACCESS_KEY", server.key.secret}};
  if (!server.session_token.empty()) settings.emplace_back("AWS_SESSION_TOKEN", server.session_token);
  if (const std::string& file = server.trusted_file; !file.empty()) settings.emplace_back("AWS_CA_BUNDLE", file);
  std::string text = server.session_token.empty() ? "unset AWS_SESSION_TOKEN\n" : "";
  for (const auto& [name, value] : settings) text += fmt::format("export {}={}\n", name, shell_word(value));
  return {settings, text};
}

}  // namespace nilas::api::admin
