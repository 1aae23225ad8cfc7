#pragma once

#include "iceberg/manifest/manifest_entry.h"
#include "worker/rows/leaf.h"

namespace nilas::worker {

/// Which of a column's metrics go into the manifest, as `write.metadata.metrics.*` says.
struct MetricsMode {
  bool counts = false;
  /// How many characters or bytes of a bound to keep; none at 0.
  std::size_t bound_length = 0;
};

struct BloomFilter {
  std::int64_t distinct_values = 0;
  double false_positives = 0;
};

struct ColumnSettings {
  MetricsMode metrics;
  bool statistics = true;
  /// When the table does not say, the values decide.
  std::optional<bool> dictionary;
  std::optional<BloomFilter> bloom_filter;
};

/// What a table's properties say about the Parquet files of one kind. Values that cannot be read give the defaults.
struct Layout {
  /// For data files, the current schema and in v3 the lineage columns; else those of position deletes.
  Layout(const iceberg::TableMetadata& table, iceberg::FileContent file_content);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  iceberg::FileContent content;
  std::vector<iceberg::Field> fields;
  std::vector<Leaf> leaves;
  /// One for each leaf.
  std::vector<ColumnSettings> columns;

  /// In lower case.
  std::string codec;
  std::optional<int> compression_level;
  /// Nothing when the table leaves it to the writer.
  std::optional<std::int64_t> row_group_bytes;
  std::int64_t page_bytes = 0;
  std::int64_t page_rows = 0;
  std::int64_t dictionary_bytes = 0;
  bool version_2_pages = false;
};

}  // namespace nilas::worker
