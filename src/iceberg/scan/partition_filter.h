#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "iceberg/manifest/manifest_file.h"
#include "iceberg/partition_spec.h"
#include "iceberg/scan/expression.h"

namespace nilas::iceberg {

/// What a row filter means for the manifests and partitions of one spec. The filter must outlive it.
class PartitionFilter {
 public:
  PartitionFilter(const Expression& filter, const PartitionSpec& spec);

  /// Each is false only when no row there can match. A partition has a value for each field of the spec.
  [[nodiscard]] bool may_match(const ManifestFile& manifest) const;
  [[nodiscard]] bool may_match(std::span<const Value> partition) const;

  /// What is left of the filter for the rows of a partition, in JSON; "true" when they all match.
  [[nodiscard]] std::string residual(std::span<const Value> partition) const;

 private:
  /// The projections of a predicate and of its negation.
  struct Sides {
    Expression passing;
    Expression failing;
  };

  [[nodiscard]] std::string_view residual_of_test(const Expression& test, std::span<const Value> partition) const;
  [[nodiscard]] std::string residual_of(const Expression& filter, std::span<const Value> partition) const;

  const Expression* filter_;
  std::size_t field_count_;
  Expression projection_;
  std::unordered_map<const Expression*, Sides> sides_;
};

}  // namespace nilas::iceberg
