#include <fmt/format.h>

#include "api/admin/names.h"
#include "cli/catalog_commands.h"
#include "cli/control_plane.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

std::string named_bucket(const Arguments& arguments) {
  return api::admin::parse_bucket_name(arguments.value("BUCKET"));
}

void create_bucket(const Arguments& arguments) {
  const std::string name = named_bucket(arguments);
  const json::object request{
      {"name", name}, {"kind", arguments.value("--kind")}, {"tags", to_json(parse_pairs(arguments, "--tag"))}};
  json::object created = Client(arguments).call("PUT", "/buckets", request);
  created["name"] = name;
  print_result(arguments, created, fmt::format("Created the bucket {}.", name));
}

void list_buckets(const Arguments& arguments) {
  Client client(arguments);
  print_list(arguments, list_all(client, "/buckets", {}, "tableBuckets"),
             {{"NAME", "name"}, {"KIND", "kind"}, {"CREATED", "createdAt", Shown::time}, {"ARN", "arn"}},
             "There is no bucket that you can see.");
}

void show_bucket(const Arguments& arguments) {
  const std::string arn = arn_of(named_bucket(arguments));
  Client client(arguments);
  json::object bucket = client.get(target("/buckets", {arn}));
  bucket["namespaces"] = list_all(client, "/namespaces", {arn}, "namespaces").size();
  bucket["tables"] = list_all(client, "/tables", {arn}, "tables").size();
  if (const auto reply = client.find(target("/tag", {arn}))) bucket["tags"] = reply->at("tags");
  print_item(arguments, bucket,
             {{"Bucket", "name"},
              {"Kind", "kind"},
              {"ARN", "arn"},
              {"Created", "createdAt", Shown::time},
              {"Namespaces", "namespaces"},
              {"Tables", "tables"}});
  if (!arguments.has("--json") && bucket.contains("tags")) print_pairs("TAG", bucket.at("tags"));
}

void drop_bucket(const Arguments& arguments) {
  const std::string name = named_bucket(arguments);
  Client(arguments).call("DELETE", target("/buckets", {arn_of(name)}));
  print_result(arguments, json::object{{"name", name}}, fmt::format("Dropped the bucket {}.", name));
}

}  // namespace

CommandGroup bucket_commands() {
  return {
      "bucket",
      "Manage buckets, each of which is a catalog to an engine",
      {{"create", "Make a bucket; this takes an admin",
        client_options(
            {bucket_argument,
             {"--kind", "table, or warehouse for the Hive and FileSystem catalogs, whose clients choose paths",
              Takes::value, "table"},
             {"--tag", "NAME=VALUE; may be repeated", Takes::values}}),
        "nilas bucket create archive\nnilas bucket create sales --kind warehouse --tag team=finance", create_bucket},
       {"list", "List the buckets that you can see", client_options(), "nilas bucket list", list_buckets},
       {"show", "Describe a bucket", client_options({bucket_argument}), "nilas bucket show lake", show_bucket},
       {"drop", "Remove a bucket that has no namespaces; this takes an admin", client_options({bucket_argument}),
        "nilas bucket drop archive", drop_bucket}}};
}

}  // namespace nilas::cli
