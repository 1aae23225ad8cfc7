#pragma once

#include <string>
#include <vector>

#include "iceberg/scan/scan_source.h"

namespace nilas::iceberg {

/// One reply's worth of a scan.
struct ScanPage {
  /// JSON arrays. The tasks refer to the delete files by their places in this page's array.
  std::string file_scan_tasks;
  std::string delete_files;
  /// Tokens for the rest of the range, which can be planned in any order or at once.
  std::vector<std::string> plan_tasks;
};

/// Plans the start of `scan.range`, until the page holds `page_bytes` or has taken some tens of milliseconds of work.
/// The table must have the scan's schema. Throws `invalid` for a bad filter, and what `source` throws.
ScanPage plan_page(const ScanSource& source, const Scan& scan, std::size_t page_bytes = limits::scan_page_bytes);

}  // namespace nilas::iceberg
