#include "worker/parquet/name_mapping.h"

#include <algorithm>

#include "base/error.h"

namespace nilas::worker {
namespace {

std::vector<NameMapping> parse_fields(const json::array& list) {
  std::vector<NameMapping> mappings;
  for (const json::value& item : list) {
    JsonFields fields(item, "a name mapping");
    mappings.push_back({fields.optional<std::vector<std::string>>("names").value_or(std::vector<std::string>()),
                        fields.optional<std::int32_t>("field-id"), parse_fields(fields.elements("fields"))});
  }
  return mappings;
}

}  // namespace

const NameMapping* NameMapping::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(fields, [&](const NameMapping& field) { return std::ranges::contains(field.names, name); });
  return found == fields.end() ? nullptr : &*found;
}

const NameMapping* NameMapping::find(std::int32_t id) const {
  const auto found = std::ranges::find(fields, id, &NameMapping::field_id);
  return found == fields.end() ? nullptr : &*found;
}

NameMapping name_mapping_of(const iceberg::TableMetadata& table) {
  constexpr std::string_view name = "schema.name-mapping.default";
  const auto property = table.properties.find(name);
  if (property == table.properties.end()) {
    fail(ErrorKind::unsupported, "it has no field ids, and the table has no name mapping");
  }
  try {
    return {.fields = parse_fields(json_as<json::array>(parse_json(property->second, name), name))};
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "it has no field ids, and the table's name mapping is malformed ({})", error.what());
  }
}

}  // namespace nilas::worker
