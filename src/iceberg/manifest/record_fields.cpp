#include "iceberg/manifest/record_fields.h"

#include <algorithm>
#include <vector>

namespace nilas::iceberg {

const avro::Node& record_with(const avro::Node& type, std::initializer_list<std::int32_t> ids) {
  const avro::Node* record = &type;
  if (type.kind == avro::Kind::choice) {
    const auto branch = std::ranges::find(type.children, avro::Kind::record, &avro::Node::kind);
    if (branch != type.children.end()) record = *branch;
  }
  if (record->kind != avro::Kind::record) refuse("Its schema has another type where a record belongs");

  std::vector<std::int32_t> present;
  for (const avro::RecordField& field : record->fields) {
    if (field.id >= 0) present.push_back(field.id);
  }
  std::ranges::sort(present);
  if (const auto twice = std::ranges::adjacent_find(present); twice != present.end()) {
    refuse("Its schema has the field id {} twice", *twice);
  }
  for (const std::int32_t id : ids) {
    if (!std::ranges::binary_search(present, id)) refuse("Its schema lacks the field with id {}", id);
  }
  return *record;
}

void enter_record(avro::Decoder& in, const avro::Node& type, const avro::Node& record) {
  if (&in.branch(type) != &record) avro::Decoder::damaged("a required record is absent");
}

}  // namespace nilas::iceberg
