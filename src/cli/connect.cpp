#include "cli/connect.h"

#include <filesystem>

#include "api/admin/connect_settings.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/control_plane.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

/// --bucket, else `lake`, else the only one that the caller can see. The server confirms it, and the key too.
std::string chosen_bucket(Client& client, const Arguments& arguments, bool needs_warehouse) {
  if (needs_warehouse && !arguments.has("--bucket")) {
    std::vector<std::string> warehouses;
    for (const json::value& bucket : list_all(client, "/buckets", {}, "tableBuckets")) {
      if (bucket.at("kind") == "warehouse") warehouses.emplace_back(bucket.at("name").as_string());
    }
    if (warehouses.size() == 1) return warehouses.front();
    if (!warehouses.empty()) refuse("Choose a bucket with --bucket: {}", join(warehouses, ", "));
  }
  const auto config = [](const std::string& bucket) { return target("/v1/config", {}, {{"warehouse", bucket}}); };
  std::optional<json::object> reply =
      arguments.has("--bucket") ? client.get(config(arguments.value("--bucket"))) : client.find(config("lake"));
  if (!reply) reply = client.find(config(""));
  if (!reply) refuse("Choose a bucket with --bucket; 'nilas bucket list' shows those that you can use");
  return JsonFields(reply->at("overrides"), "the server's settings").required<std::string>("prefix");
}

/// The PEM file that a client must trust; empty when the system's authorities do, or there is no TLS.
std::string trusted_file(const Connection& server) {
  const std::string& file = server.certificate_file.empty() ? server.ca_bundle : server.certificate_file;
  return file.empty() || !server.endpoint.starts_with("https:") ? "" : std::filesystem::absolute(file).string();
}

using api::admin::ConnectSettings;
using api::admin::ConnectTarget;

ConnectTarget target_of(const Connection& server) {
  return {server.endpoint, server.key, server.session_token, trusted_file(server)};
}

void print_settings(const Arguments& arguments, const ConnectSettings& settings) {
  if (arguments.has("--json")) {
    print_result(arguments, to_json(StringMap(settings.values.begin(), settings.values.end())), "");
  } else {
    print_verbatim(settings.text);
  }
}

using MakeSettings = ConnectSettings (*)(const ConnectTarget&);

/// An engine's settings for each kind of catalog; null for one that it lacks.
template <MakeSettings Rest, MakeSettings Hive = nullptr, MakeSettings Hadoop = nullptr>
void connect_engine(const Arguments& arguments) {
  const std::string kind = to_lower(arguments.value("--catalog"));
  const std::map<std::string_view, MakeSettings> kinds{
      {"rest", Rest}, {"hive", Hive}, {"hadoop", Hadoop}, {"filesystem", Hadoop}};
  if (!kinds.contains(kind)) refuse("--catalog must be rest, hive or hadoop, not '{}'", kind);
  if (kinds.at(kind) == nullptr) refuse("This engine has no {} catalog; leave out --catalog", kind);

  Client client(arguments);
  ConnectTarget server = target_of(client.connection());
  server.bucket = chosen_bucket(client, arguments, kind != "rest");
  server.has_default_namespace = client.find(target("/v1", {server.bucket, "namespaces", "default"})).has_value();
  if (kind != "rest") {
    const json::object served = client.get(target("/nilas/v1/buckets", {server.bucket, "connect"}));
    if (!served.contains("sparkHadoop"))
      refuse(
          "The {} catalog needs a warehouse bucket, and {} is not one. To make one: nilas bucket create NAME --kind "
          "warehouse",
          kind, server.bucket);
    if (const json::value* metastore = served.if_contains("metastore"))
      server.metastore = json_as<std::string>(*metastore, "The metastore");
    if (kind == "hive" && server.metastore.empty())
      refuse(
          "The server has no Hive Metastore for {0}. Start it with: --hive-listen 9083 --hive-user NAME --hive-bucket "
          "{0}",
          server.bucket);
  }
  print_settings(arguments, kinds.at(kind)(server));
}

void connect_env(const Arguments& arguments) {
  Client client(arguments);
  // Proves the key, which need not see any bucket.
  client.find("/v1/config");
  print_settings(arguments, api::admin::shell_settings(target_of(client.connection())));
}

}  // namespace

CommandGroup connect_commands() {
  const std::vector<Option> options =
      client_options({{"--bucket", "The bucket; the default is lake, else the only one that you can use"},
                      {"--catalog", "rest or, for a warehouse bucket, hive or hadoop", Takes::value, "rest"}});
  return {
      "connect",
      "Print an engine's settings, with your key in them",
      {{"spark", "A properties file whose catalog is named after the bucket and is the default one", options,
        "nilas connect spark > nilas.properties\nnilas connect spark --bucket archive --catalog hive",
        connect_engine<api::admin::spark_settings, api::admin::spark_hive_settings, api::admin::spark_hadoop_settings>},
       {"pyiceberg", "A .pyiceberg.yaml whose catalog is named after the bucket", options,
        "nilas connect pyiceberg > .pyiceberg.yaml",
        connect_engine<api::admin::pyiceberg_settings, api::admin::pyiceberg_hive_settings>},
       {"duckdb", "SQL that attaches the bucket under its own name", options,
        "nilas connect duckdb > nilas.sql && duckdb -init nilas.sql", connect_engine<api::admin::duckdb_settings>},
       {"env", "Shell variables for this command, the AWS command line and the AWS SDKs", client_options(),
        "eval \"$(nilas connect env)\" && aws s3tables list-table-buckets", connect_env}}};
}

}  // namespace nilas::cli
