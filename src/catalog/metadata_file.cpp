#include "catalog/metadata_file.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/gzip.h"
#include "base/ids.h"
#include "catalog/objects.h"
#include "catalog/warehouse/versions.h"

namespace nilas::catalog {
namespace {

/// The text and its parsed form, which is about as large for snapshots and five times as large for the schemas that
/// come before them.
std::size_t weight_of(const MetadataFile& file) {
  const std::string& text = file.text();
  return (text.size() * 9 / 4) + (4 * std::min(text.find(R"("snapshots")"), text.size())) + (2 * limits::kib);
}

}  // namespace

MetadataFile::MetadataFile(std::string path, iceberg::TableMetadata table)
    : path_(std::move(path)), text_(iceberg::serialize(table)), table_(std::move(table)) {}

MetadataFile::MetadataFile(std::string path, iceberg::ViewMetadata view)
    : path_(std::move(path)), text_(iceberg::serialize(view)), view_(std::move(view)) {}

const iceberg::TableMetadata& MetadataFile::table() const {
  const std::scoped_lock lock(parsing_);
  if (!table_) table_ = iceberg::parse_table_metadata(parse_json(text_, path_));
  return *table_;
}

const iceberg::ViewMetadata& MetadataFile::view() const {
  const std::scoped_lock lock(parsing_);
  if (!view_) view_ = iceberg::parse_view_metadata(parse_json(text_, path_));
  return *view_;
}

Loaded load(Catalog& catalog, Entry entry) {
  if (entry.metadata_path.empty()) {
    refuse("The table {} has no metadata yet: it was created without a schema", entry.name.dotted());
  }
  MetadataPtr cached = catalog.metadata.find(entry.id);
  Loaded loaded{std::move(entry), std::move(cached)};
  if (!loaded.metadata || loaded.metadata->path() != loaded.entry.metadata_path) {
    loaded.metadata = read_metadata(catalog, loaded.entry, loaded.entry.location() + '/' + loaded.entry.metadata_path);
    remember(catalog, loaded);
  }
  return loaded;
}

std::string metadata_text(std::string_view name, std::string bytes) {
  const bool is_compressed = name.ends_with(".gz.metadata.json") || name.ends_with(".metadata.json.gz");
  return is_compressed ? gunzip(bytes, limits::metadata_bytes) : std::move(bytes);
}

MetadataPtr read_metadata(Catalog& catalog, const Entry& entry, std::string_view uri) {
  std::string text = metadata_text(uri, read_own_file(catalog, entry, uri, limits::metadata_bytes));
  return std::make_shared<const MetadataFile>(std::string(entry.path_of(uri).value_or("")), std::move(text));
}

void remember(Catalog& catalog, const Loaded& loaded) {
  catalog.metadata.put(loaded.entry.id, loaded.metadata, weight_of(*loaded.metadata));
}

std::optional<std::int64_t> oldest_kept_version(const Loaded& table) {
  return stored_version(table.entry.metadata_path).transform([&](std::int64_t current) {
    return current - std::ssize(table.metadata->table().metadata_log);
  });
}

std::string next_metadata_path(const Entry& entry) {
  if (entry.is_in_warehouse() && entry.kind == EntryKind::table)
    return new_stored_version_path(entry.metadata_version + 1);
  return fmt::format("metadata/{:05}-{}.metadata.json", entry.metadata_version, random_uuid());
}

}  // namespace nilas::catalog
