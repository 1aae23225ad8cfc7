#include "api/s3tables/resources.h"

#include <fmt/format.h>

#include "access/oss4.h"
#include "api/paging.h"
#include "base/text.h"
#include "catalog/entry_rows.h"

namespace nilas::api::s3tables {
namespace {

bool has_capture(const Call& call, std::string_view name) {
  return std::ranges::contains(call.captures, name, &http::Captures::value_type::first);
}

std::string arn_text(const Call& call) {
  if (has_capture(call, "arn")) return call.capture("arn");
  for (const std::string_view name : {"tableBucketARN", "tableArn", "tableARN"}) {
    if (const std::optional<std::string_view> value = call.parameter(name)) return std::string(*value);
  }
  return "";
}

std::string arn_head(const Call& call) {
  if (const std::optional<Arn> arn = named_arn(call)) return arn->head;
  std::optional<access::Sigv4> claim = access::parse_oss4(call.request);
  if (!claim) claim = access::parse_sigv4(call.request);
  return fmt::format("{}:{}:{}:", claim && claim->service == "osstables" ? "acs:osstables" : "arn:aws:s3tables",
                     claim ? split(claim->scope, '/').at(1) : default_region, account_id);
}

catalog::Entry table_with_arn(Call& call, const Arn& arn) {
  std::optional<catalog::Entry> table = catalog::find_entry_by_id(call.catalog, arn.table_id);
  if (!table || table->kind != catalog::EntryKind::table || table->state != catalog::EntryState::live ||
      table->name.bucket != arn.bucket) {
    fail(ErrorKind::no_such_table, "Table does not exist: {}", arn_text(call));
  }
  return std::move(*table);
}

catalog::Entry named_table(Call& call) {
  const std::string bucket = bucket_of_warehouse(arn_text(call));
  if (has_capture(call, "name")) {
    return catalog::get_entry(call.catalog, catalog::EntryKind::table,
                              {bucket, catalog::levels_of(call.capture("namespace")), call.capture("name")});
  }
  const std::optional<std::string_view> space = call.parameter("namespace");
  const std::optional<std::string_view> name = call.parameter("name");
  const std::optional<Arn> arn = named_arn(call);
  if (arn && !arn->table_id.empty() && !space && !name) return table_with_arn(call, *arn);
  if (!call.parameter("tableBucketARN") || !space || !name || call.parameter("tableArn")) {
    refuse("Name the table either by its ARN, or by tableBucketARN, namespace and name");
  }
  return catalog::get_entry(call.catalog, catalog::EntryKind::table,
                            {bucket, catalog::levels_of(*space), std::string(*name)});
}

}  // namespace

std::optional<Arn> named_arn(const Call& call) {
  return parse_arn(arn_text(call));
}

std::string bucket_arn(const Call& call, std::string_view bucket) {
  return fmt::format("{}bucket/{}", printable(arn_head(call)), bucket);
}

std::string table_arn(const Call& call, const catalog::Entry& table) {
  return bucket_arn(call, table.name.bucket) + "/table/" + table.id;
}

catalog::Bucket named_bucket(Call& call) {
  catalog::Bucket bucket = catalog::get_bucket(call.catalog, bucket_of_warehouse(arn_text(call)));
  call.subject = bucket.name;
  return bucket;
}

catalog::Bucket visible_bucket(Call& call) {
  catalog::Bucket bucket = named_bucket(call);
  catalog::Visibility(call.catalog, call.caller).require(bucket.resource());
  return bucket;
}

catalog::Namespace namespace_in_path(Call& call) {
  catalog::Namespace space = catalog::get_namespace(call.catalog, bucket_of_warehouse(arn_text(call)),
                                                    catalog::levels_of(call.capture("namespace")));
  call.subject = space.resource().name;
  return space;
}

catalog::Entry authorized_table(Call& call, access::Privileges needed) {
  catalog::Entry table = named_table(call);
  call.require(needed, table.resource());
  return table;
}

catalog::PageRequest requested_page(const Call& call, std::string_view size_name, catalog::Visibility& visibility) {
  const std::int64_t size = call.count(size_name).value_or(limits::control_page_items);
  if (size > limits::control_page_items)
    refuse("The parameter {} can be {} at most", size_name, limits::control_page_items);
  catalog::PageRequest request = page_after(call.parameter("continuationToken").value_or(""), visibility);
  request.prefix = call.parameter("prefix").value_or("");
  request.limit = size;
  return request;
}

http::Response page_response(std::string_view field, json::array items, const std::optional<std::string>& next) {
  json::object body;
  body[field] = std::move(items);
  if (next) body["continuationToken"] = page_token(*next);
  return json_response(body);
}

void refuse_absent_features(JsonFields& request) {
  if (!request.optional<json::object>("encryptionConfiguration").value_or(json::object()).empty()) {
    refuse("Nilas has no encryption at rest. Leave out encryptionConfiguration, and encrypt the disk instead.");
  }
  if (const json::value* storage = request.find("storageClassConfiguration")) {
    const auto wanted = JsonFields(*storage, "storageClassConfiguration").required<std::string>("storageClass");
    if (wanted != "STANDARD") refuse("Nilas has one storage class, STANDARD, and no {}", wanted);
  }
}

}  // namespace nilas::api::s3tables
