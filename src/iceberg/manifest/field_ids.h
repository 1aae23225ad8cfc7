#pragma once

#include <cstdint>

/// The field ids that the spec gives to the records of manifest lists and manifests.
namespace nilas::iceberg::field_ids {

enum ManifestList : std::int32_t {
  manifest_path = 500,
  manifest_length = 501,
  partition_spec_id = 502,
  added_snapshot_id = 503,
  added_files_count = 504,
  existing_files_count = 505,
  deleted_files_count = 506,
  partitions = 507,
  partitions_element = 508,
  contains_null = 509,
  lower_bound = 510,
  upper_bound = 511,
  added_rows_count = 512,
  existing_rows_count = 513,
  deleted_rows_count = 514,
  manifest_sequence_number = 515,
  min_sequence_number = 516,
  manifest_content = 517,
  contains_nan = 518,
  manifest_key_metadata = 519,
  manifest_first_row_id = 520,
};

enum Manifest : std::int32_t {
  status = 0,
  snapshot_id = 1,
  data_file = 2,
  sequence_number = 3,
  file_sequence_number = 4,
  file_path = 100,
  file_format = 101,
  partition = 102,
  record_count = 103,
  file_size_in_bytes = 104,
  block_size_in_bytes = 105,
  column_sizes = 108,
  value_counts = 109,
  null_value_counts = 110,
  column_sizes_key = 117,
  value_counts_key = 119,
  null_value_counts_key = 121,
  lower_bounds = 125,
  lower_bounds_key = 126,
  upper_bounds = 128,
  upper_bounds_key = 129,
  key_metadata = 131,
  split_offsets = 132,
  split_offsets_element = 133,
  content = 134,
  equality_ids = 135,
  equality_ids_element = 136,
  nan_value_counts = 137,
  nan_value_counts_key = 138,
  sort_order_id = 140,
  first_row_id = 142,
  referenced_data_file = 143,
  content_offset = 144,
  content_size_in_bytes = 145,
};

}  // namespace nilas::iceberg::field_ids
