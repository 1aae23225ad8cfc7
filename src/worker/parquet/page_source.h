#pragma once

#include <deque>

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "worker/rows/column.h"

namespace nilas::worker {

/// Where one row group's pages come from.
struct PageSource {
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  parquet::ReaderProperties properties;
  /// False for a file whose quirks only the library knows.
  bool reads_zstd_itself = false;
  std::shared_ptr<parquet::RowGroupReader> row_group;

  /// A column's pages, decompressed. As they are read, those that a writer could use as they are join `stored`, which
  /// must outlive the reader. Their rows count from the start of the row group.
  std::unique_ptr<parquet::PageReader> open(int column, std::deque<StoredPage>& stored);
};

}  // namespace nilas::worker
