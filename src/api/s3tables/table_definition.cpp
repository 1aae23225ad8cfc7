#include "api/s3tables/table_definition.h"

#include <set>

#include "base/error.h"

namespace nilas::api::s3tables {
namespace {

/// AWS keeps the spec's hyphenated keys, and Alibaba has keys of its own.
const json::value& either(JsonFields& fields, std::string_view aws, std::string_view alibaba) {
  const json::value* value = fields.find(alibaba);
  return value != nullptr ? *value : fields.at(aws);
}

/// Fields without an id are numbered from 1, around those that have one.
json::object full_schema(const json::value& simple) {
  const auto given = JsonFields(simple, "the schema").required<json::array>("fields");
  std::set<std::int32_t> taken;
  for (const json::value& field : given) {
    if (const auto id = JsonFields(field, "a schema field").optional<std::int32_t>("id")) taken.insert(*id);
  }
  std::int32_t next_id = 1;
  json::array fields;
  for (const json::value& each : given) {
    JsonFields field(each, "a schema field");
    while (taken.contains(next_id)) ++next_id;
    const auto id = field.optional<std::int32_t>("id");
    fields.emplace_back(json::object{{"id", id ? *id : next_id++},
                                     {"name", field.at("name")},
                                     {"type", field.required<std::string>("type")},
                                     {"required", field.optional<bool>("required").value_or(false)}});
  }
  return {{"type", "struct"}, {"fields", std::move(fields)}};
}

json::object partition_spec(const json::value& given) {
  json::array fields;
  for (JsonFields spec(given, "the partition spec"); const json::value& each : spec.elements("fields")) {
    JsonFields field(each, "a partition field");
    fields.emplace_back(json::object{{"source-id", either(field, "source-id", "sourceId")},
                                     {"transform", field.at("transform")},
                                     {"name", field.at("name")}});
  }
  return {{"fields", std::move(fields)}};
}

json::object sort_order(const json::value& given) {
  json::array fields;
  for (JsonFields order(given, "the write order"); const json::value& each : order.elements("fields")) {
    JsonFields field(each, "a sort field");
    fields.emplace_back(json::object{{"source-id", either(field, "source-id", "sourceId")},
                                     {"transform", field.at("transform")},
                                     {"direction", field.at("direction")},
                                     {"null-order", either(field, "null-order", "nullOrder")}});
  }
  return {{"order-id", fields.empty() ? 0 : 1}, {"fields", fields}};
}

}  // namespace

iceberg::TableDefinition parse_definition(const json::value& metadata) {
  JsonFields fields(JsonFields(metadata, "the metadata").at("iceberg"), "the Iceberg metadata");
  const json::value* simple = fields.find("schema");
  const json::value* nested = fields.find("schemaV2");
  if ((simple == nullptr) == (nested == nullptr)) refuse("The metadata must have either schema or schemaV2");
  json::object request{{"schema", simple != nullptr ? json::value(full_schema(*simple)) : *nested}};
  if (const json::value* spec = fields.find("partitionSpec")) request["partition-spec"] = partition_spec(*spec);
  for (const std::string_view key : {"writeOrder", "sortOrder"}) {
    if (const json::value* order = fields.find(key)) request["write-order"] = sort_order(*order);
  }
  if (const json::value* properties = fields.find("properties")) request["properties"] = *properties;
  return iceberg::parse_table_definition(request);
}

}  // namespace nilas::api::s3tables
