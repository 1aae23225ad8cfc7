#include <fmt/format.h>

#include "api/admin/names.h"
#include "cli/catalog_commands.h"
#include "cli/control_plane.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

using api::admin::parse_namespace_name;

std::string path_of(const std::string& bucket, const catalog::Levels& levels) {
  return target("/v1", {bucket, "namespaces", catalog::joined(levels)});
}

void create_namespace(const Arguments& arguments) {
  const auto [bucket, levels] = parse_namespace_name(arguments.value("NAMESPACE"));
  const json::object request{{"namespace", to_json(levels)},
                             {"properties", to_json(parse_pairs(arguments, "--property"))}};
  json::object created = Client(arguments).call("POST", target("/v1", {bucket, "namespaces"}), request);
  const std::string name = catalog::spell(bucket, levels);
  created["name"] = name;
  print_result(arguments, created, fmt::format("Created the namespace {}.", name));
}

void list_namespaces(const Arguments& arguments) {
  Client client(arguments);
  json::array spaces;
  for (const std::vector<std::string>& place : places_within(client, arguments.find("WITHIN"))) {
    const std::string& bucket = place.front();
    const catalog::Levels parent(place.begin() + 1, place.end());
    // A parent that is missing is an error, not an empty list.
    if (!parent.empty()) client.get(path_of(bucket, parent));
    const std::string prefix = parent.empty() ? "" : catalog::joined({catalog::joined(parent), ""});
    for (const json::value& space :
         list_all(client, "/namespaces", {arn_of(bucket)}, "namespaces", {{"prefix", prefix}})) {
      const auto levels = json_as<catalog::Levels>(space.at("namespace"), "A namespace");
      spaces.emplace_back(json::object{{"name", catalog::spell(bucket, levels)},
                                       {"namespace", space.at("namespace")},
                                       {"createdAt", space.at("createdAt")}});
    }
  }
  print_list(arguments, spaces, {{"NAME", "name"}, {"CREATED", "createdAt", Shown::time}},
             "There is no namespace there that you can see.");
}

void show_namespace(const Arguments& arguments) {
  const auto [bucket, levels] = parse_namespace_name(arguments.value("NAMESPACE"));
  Client client(arguments);
  const std::string path = path_of(bucket, levels);
  json::object space = client.get(path);
  space["name"] = catalog::spell(bucket, levels);
  space["createdAt"] = client.get(target("/namespaces", {arn_of(bucket), catalog::joined(levels)})).at("createdAt");
  for (const std::string kind : {"tables", "views"}) {
    space[kind] = client.get(target(path, {kind})).at("identifiers").as_array().size();
  }
  print_item(arguments, space,
             {{"Namespace", "name"}, {"Created", "createdAt", Shown::time}, {"Tables", "tables"}, {"Views", "views"}});
  if (!arguments.has("--json")) print_pairs("PROPERTY", space.at("properties"));
}

void drop_namespace(const Arguments& arguments) {
  const auto [bucket, levels] = parse_namespace_name(arguments.value("NAMESPACE"));
  Client(arguments).call("DELETE", path_of(bucket, levels));
  const std::string name = catalog::spell(bucket, levels);
  print_result(arguments, json::object{{"name", name}}, fmt::format("Dropped the namespace {}.", name));
}

}  // namespace

CommandGroup namespace_commands() {
  constexpr Option name{"NAMESPACE", "BUCKET.NAMESPACE, with more dots for a nested one", Takes::required_value};
  return {
      "namespace",
      "Manage namespaces, which engines also call schemas or databases",
      {{"create", "Make a namespace, and those around it that are missing",
        client_options({name, {"--property", "NAME=VALUE; may be repeated", Takes::values}}),
        "nilas namespace create lake.sales\nnilas namespace create 'lake.sales.\"v1.0\"' --property owner=ana",
        create_namespace},
       {"list", "List namespaces, nested ones too",
        client_options({{"WITHIN", "A bucket or namespace; the default is every bucket"}}),
        "nilas namespace list\nnilas namespace list lake.sales", list_namespaces},
       {"show", "Describe a namespace", client_options({name}), "nilas namespace show lake.default", show_namespace},
       {"drop", "Remove an empty namespace", client_options({name}), "nilas namespace drop lake.sales",
        drop_namespace}}};
}

}  // namespace nilas::cli
