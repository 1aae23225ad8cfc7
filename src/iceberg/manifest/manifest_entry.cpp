#include "iceberg/manifest/manifest_entry.h"

#include "base/text.h"

namespace nilas::iceberg {

bool ContentFile::is_deletion_vector() const {
  return content == FileContent::position_deletes && equals_ignoring_case(format, "puffin");
}

const std::string* ContentFile::sole_data_file() const {
  if (content != FileContent::position_deletes) return nullptr;
  if (referenced_data_file) return &*referenced_data_file;
  const std::string* lower = find_column(metrics.lower_bounds, delete_path_field_id);
  const std::string* upper = find_column(metrics.upper_bounds, delete_path_field_id);
  return lower != nullptr && upper != nullptr && *lower == *upper ? lower : nullptr;
}

}  // namespace nilas::iceberg
