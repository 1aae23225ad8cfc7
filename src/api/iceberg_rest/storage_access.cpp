#include "api/iceberg_rest/storage_access.h"

#include <fmt/format.h>

#include "access/authenticate.h"
#include "api/iceberg_rest/identifiers.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"

namespace nilas::api::iceberg_rest {
namespace {

constexpr std::int64_t periods_per_lifetime = 12;

json::object table_settings(const Call& call, const catalog::Entry& table) {
  const access::SessionCredentials keys = access::issue_session(
      call.services.directory, call.caller, {.expires_ms = vended_expiry_ms(call), .table_id = table.id});
  json::object settings = storage_settings(call);
  // PyIceberg would take an oss:// address for one of Alibaba's.
  if (table.is_in_warehouse()) settings["s3.force-virtual-addressing"] = "false";
  settings["s3.access-key-id"] = keys.key_id;
  settings["s3.secret-access-key"] = keys.secret;
  settings["s3.session-token"] = keys.token;
  settings["s3.session-token-expires-at-ms"] = std::to_string(keys.expires_ms);
  settings["client.refresh-credentials-endpoint"] =
      fmt::format("{}/iceberg/v1/{}/table-credentials/{}", call.endpoint(), table.name.bucket, table.id);
  return settings;
}

json::array credentials_list(const catalog::Entry& table, json::object settings) {
  json::array list;
  list.emplace_back(json::object{{"prefix", table.location()}, {"config", std::move(settings)}});
  return list;
}

}  // namespace

json::object storage_settings(const Call& call) {
  return {{"s3.endpoint", call.endpoint()},
          {"s3.path-style-access", "true"},
          {"s3.region", default_region},
          {"client.region", default_region}};
}

std::int64_t vended_expiry_ms(const Call& call) {
  const std::int64_t lifetime = call.services.settings.vended_ms;
  const std::int64_t period = lifetime / periods_per_lifetime;
  return (((now_ms() / period) + 1) * period) + lifetime;
}

json::object storage_access(const Call& call, const catalog::Entry& table) {
  json::object settings = table_settings(call, table);
  json::object access;
  access["config"] = settings;
  access["storage-credentials"] = credentials_list(table, std::move(settings));
  return access;
}

http::Response credentials_response(const Call& call, const catalog::Entry& table) {
  http::Response response =
      json_response({{"storage-credentials", credentials_list(table, table_settings(call, table))}});
  response.set("Cache-Control", "no-store");
  return response;
}

http::Response refresh_credentials(Call& call) {
  const std::string id = call.capture("id");
  const std::optional<catalog::Entry> table = catalog::find_entry_by_id(call.catalog, id);
  if (!table || table->name.bucket != bucket_name(call)) fail(ErrorKind::no_such_table, "No table has the id {}", id);
  call.subject = table->name.spelled();
  // Also for a dropped table: Spark looks for its files after DROP ... PURGE, and must get as far as the 404.
  catalog::require_file_access(call.caller, access::Privilege::select, *table);
  return credentials_response(call, *table);
}

}  // namespace nilas::api::iceberg_rest
