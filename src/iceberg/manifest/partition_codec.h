#pragma once

#include <span>
#include <vector>

#include "iceberg/avro/decoder.h"
#include "iceberg/avro/encoder.h"
#include "iceberg/partition_spec.h"
#include "iceberg/values/value.h"

/// A file's partition as an Avro record.
namespace nilas::iceberg {

class PartitionDecoder {
 public:
  /// `type` is that of the manifest's `partition` field. Its fields are matched to the spec's by id or, as v1 allows
  /// the ids to differ, by position. Throws `invalid` when neither fits.
  PartitionDecoder(const avro::Node& type, const PartitionSpec& spec);

  /// `values` has an element for each field of the spec.
  void read(avro::Decoder& in, std::vector<Value>& values) const;

 private:
  const avro::Node* type_;
  const avro::Node* record_;
  /// For each field of the record, its place in the spec.
  std::vector<std::size_t> places_;
};

json::value partition_avro_type(const PartitionSpec& spec, std::span<const Type> types);

/// Each value must fit its type.
void write_partition(avro::Encoder& out, std::span<const Type> types, std::span<const Value> values);

}  // namespace nilas::iceberg
