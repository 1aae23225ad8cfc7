#include "iceberg/relocation/relocation.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/digest.h"
#include "base/text.h"

namespace nilas::iceberg {
namespace {

constexpr std::size_t kept_name_bytes = 255;
constexpr std::size_t kept_path_bytes = 500;
constexpr std::size_t folder_hash_digits = 24;

bool is_portable(std::string_view path) {
  const auto is_name = [](std::string_view name) {
    return !name.empty() && name != "." && name != ".." && name.size() <= kept_name_bytes && !name.contains('\0');
  };
  return !path.empty() && path.size() <= kept_path_bytes && std::ranges::all_of(split(path, '/'), is_name);
}

void move_field(json::value& field, const Relocation& relocation) {
  field = relocation(json_as<std::string>(field, "A path"));
}

SnapshotPtr relocate_snapshot(const Snapshot& snapshot, const Relocation& relocation) {
  json::value value = parse_json(snapshot.json_text, "a snapshot");
  if (json::value* list = value.as_object().if_contains("manifest-list")) {
    move_field(*list, relocation);
  } else {
    for (json::value& manifest : value.at("manifests").as_array()) move_field(manifest, relocation);
  }
  return parse_snapshot(value);
}

}  // namespace

std::string Relocation::operator()(std::string_view uri) const {
  if (uri.starts_with(from + '/') && is_portable(uri.substr(from.size() + 1)))
    return to + std::string(uri.substr(from.size()));
  const auto hash = [](std::string_view text) { return sha256_hex(text).substr(0, folder_hash_digits); };
  const std::size_t start = uri.rfind('/') + 1;
  const std::string_view name = uri.substr(start);
  return fmt::format("{}/imported/{}/{}", to, hash(uri.substr(0, start)),
                     is_portable(name) ? std::string(name) : hash(name));
}

TableMetadata relocate(TableMetadata table, const Relocation& relocation) {
  table.location = relocation.to;
  table.metadata_log.clear();
  for (const char* name : {"write.data.path", "write.metadata.path", "write.object-storage.path",
                           "write.folder-storage.path", "write.location-provider.impl"})
    table.properties.erase(name);
  for (SnapshotPtr& snapshot : table.snapshots) snapshot = relocate_snapshot(*snapshot, relocation);
  for (auto* files : {&table.statistics, &table.partition_statistics}) {
    for (StatisticsFile& file : *files) {
      json::value value = parse_json(file.json_text, "a statistics file");
      move_field(value.at("statistics-path"), relocation);
      file = {file.snapshot_id, relocation(file.path), to_text(value)};
    }
  }
  return table;
}

}  // namespace nilas::iceberg
