#include "api/s3tables/protocol.h"
#include "api/s3tables/resources.h"
#include "api/s3tables/table_definition.h"
#include "base/digest.h"
#include "catalog/create.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"
#include "catalog/register.h"

namespace nilas::api::s3tables {
namespace {

using access::Privilege;

/// It changes with the metadata location, whichever API moves that, and with nothing else.
std::string version_token(const catalog::Entry& table) {
  constexpr std::size_t digits = 20;
  return sha256_hex(table.id + '/' + table.metadata_path).substr(0, digits);
}

catalog::EntryCondition has_token(std::optional<std::string> token) {
  return [token = std::move(token)](const catalog::Entry& table) {
    if (!token || token == version_token(table)) return;
    fail(ErrorKind::commit_failed, "The version token is stale: {} has changed since it was read", table.name.dotted());
  };
}

json::object summary(const Call& call, const catalog::Entry& table) {
  return {{"namespace", to_json(table.name.levels)},
          {"name", table.name.name},
          {"type", "customer"},
          {"tableARN", table_arn(call, table)},
          {"createdAt", iso_time(table.created_ms)},
          {"modifiedAt", iso_time(table.updated_ms)},
          {"namespaceId", table.namespace_resource().id()},
          {"tableBucketId", table.lineage.substr(0, table.lineage.find(' '))}};
}

json::object with_pointer(json::object reply, const catalog::Entry& table) {
  reply["versionToken"] = version_token(table);
  reply["warehouseLocation"] = table.location();
  if (!table.metadata_path.empty()) reply["metadataLocation"] = table.metadata_location();
  return reply;
}

http::Response create_table(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  call.require({Privilege::create_table}, space.resource());
  JsonFields fields = call.fields();
  const auto name = fields.required<std::string>("name");
  call.subject = catalog::EntryName{space.bucket, space.levels, name}.spelled();
  if (fields.required<std::string>("format") != "ICEBERG") refuse("The format must be ICEBERG: Nilas has no other");
  refuse_absent_features(fields);
  const json::value* metadata = fields.find("metadata");
  const catalog::Loaded created =
      catalog::create_table(call.catalog, call.origin, space, name,
                            metadata != nullptr ? std::optional(parse_definition(*metadata)) : std::nullopt,
                            fields.optional<StringMap>("tags").value_or(StringMap{}));
  return json_response({{"tableARN", table_arn(call, created.entry)}, {"versionToken", version_token(created.entry)}});
}

http::Response list_tables(Call& call) {
  const catalog::Bucket bucket = visible_bucket(call);
  const std::optional<catalog::Levels> levels = call.parameter("namespace").transform(catalog::levels_of);
  catalog::Visibility visibility(call.catalog, call.caller);
  if (levels) visibility.require(catalog::get_namespace(call.catalog, bucket.name, *levels).resource());
  const auto page = catalog::list_entries(call.catalog, catalog::EntryKind::table, bucket.name, levels,
                                          requested_page(call, "maxTables", visibility));
  json::array tables;
  for (const catalog::Entry& table : page.items) tables.emplace_back(summary(call, table));
  return page_response("tables", std::move(tables), page.next);
}

http::Response get_table(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::describe});
  json::object reply = with_pointer(summary(call, table), table);
  reply["format"] = "ICEBERG";
  for (const std::string_view field : {"createdBy", "modifiedBy", "ownerAccountId"}) reply[field] = account_id;
  return json_response(reply);
}

http::Response delete_table(Call& call) {
  catalog::drop_entry(call.catalog, call.origin, authorized_table(call, {Privilege::drop}),
                      has_token(std::optional<std::string>(call.parameter("versionToken"))));
  return no_content();
}

http::Response rename_table(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::alter});
  JsonFields fields = call.fields();
  const catalog::EntryName to{
      table.name.bucket,
      fields.optional<std::string>("newNamespaceName").transform(catalog::levels_of).value_or(table.name.levels),
      fields.optional<std::string>("newName").value_or(table.name.name)};
  const catalog::Namespace space = catalog::get_namespace(call.catalog, to.bucket, to.levels);
  catalog::require_move(call.caller, table, Privilege::alter, space);
  call.detail = "to " + to.spelled();
  catalog::rename_entry(call.catalog, call.origin, table, space, to.name,
                        has_token(fields.optional<std::string>("versionToken")));
  return no_content();
}

http::Response get_metadata_location(Call& call) {
  return json_response(with_pointer({}, authorized_table(call, {Privilege::describe})));
}

http::Response update_metadata_location(Call& call) {
  // The new file can differ from the old in anything.
  const catalog::Entry table = authorized_table(call, {Privilege::update, Privilege::alter});
  JsonFields fields = call.fields();
  const auto uri = fields.required<std::string>("metadataLocation");
  has_token(fields.required<std::string>("versionToken"))(table);
  call.detail = uri;
  const catalog::Entry changed = catalog::point_to(call.catalog, call.origin, table, uri).entry;
  return json_response(with_pointer(summary(call, changed), changed));
}

}  // namespace

std::vector<Route> table_routes() {
  constexpr std::string_view pointer = "/tables/{arn}/{namespace}/{name}/metadata-location";
  return {
      {"PUT", "/tables/{arn}/{namespace}", "CreateTable", create_table},
      {"GET", "/tables/{arn}", "ListTables", list_tables},
      {"GET", "/get-table", "GetTable", get_table},
      {"DELETE", "/tables/{arn}/{namespace}/{name}", "DeleteTable", delete_table},
      {"PUT", "/tables/{arn}/{namespace}/{name}/rename", "RenameTable", rename_table},
      {"GET", pointer, "GetTableMetadataLocation", get_metadata_location},
      {"PUT", pointer, "UpdateTableMetadataLocation", update_metadata_location},
  };
}

}  // namespace nilas::api::s3tables
