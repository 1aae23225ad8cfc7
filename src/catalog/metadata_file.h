#pragma once

#include "catalog/entry.h"
#include "iceberg/table_metadata.h"
#include "iceberg/view_metadata.h"

namespace nilas::catalog {

/// One metadata.json: its bytes, which a load sends as they are, and their meaning, worked out on first use.
/// Immutable and thread-safe.
class MetadataFile {
 public:
  MetadataFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}
  MetadataFile(std::string path, iceberg::TableMetadata table);
  MetadataFile(std::string path, iceberg::ViewMetadata view);

  /// Within the entry's location.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// Each throws `invalid` when the text is something else.
  [[nodiscard]] const iceberg::TableMetadata& table() const;
  [[nodiscard]] const iceberg::ViewMetadata& view() const;

 private:
  std::string path_;
  std::string text_;
  mutable std::mutex parsing_;
  mutable std::optional<iceberg::TableMetadata> table_;
  mutable std::optional<iceberg::ViewMetadata> view_;
};

using MetadataPtr = std::shared_ptr<const MetadataFile>;

/// A table or view with the metadata that its row points to.
struct Loaded {
  Entry entry;
  MetadataPtr metadata;
};

/// Throws `invalid` for a table that has been given no metadata yet.
Loaded load(Catalog& catalog, Entry entry);
/// The JSON in a file of that name: Iceberg marks a compressed file by its name.
std::string metadata_text(std::string_view name, std::string bytes);
/// Reads any metadata file of the entry, past the cache. Throws `invalid` when it lies elsewhere or does not exist.
MetadataPtr read_metadata(Catalog& catalog, const Entry& entry, std::string_view uri);
void remember(Catalog& catalog, const Loaded& loaded);

/// For a table with versions: the first that its metadata log accounts for. A client finds the current version by
/// counting up from the one that it knows, so versions go only from the oldest on, and leave no gap.
std::optional<std::int64_t> oldest_kept_version(const Loaded& table);

/// A path for the entry's next metadata file that no other writer can choose.
std::string next_metadata_path(const Entry& entry);

}  // namespace nilas::catalog
