#include "maintenance/inspect/space.h"

#include <unordered_set>

#include "catalog/lifecycle.h"
#include "catalog/objects.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t smallest_class_bytes = 64 * limits::kib;

std::int64_t waiting_bytes(catalog::Catalog& catalog, const catalog::Entry& table) {
  return catalog.store.read([&](sql::Session& session) {
    return session
        .one(
            "SELECT CAST(SUM(size) AS BIGINT) FROM objects WHERE owner = ?1 AND (marked_ms IS NOT NULL OR role = "
            "'upload')",
            {table.id}, &sql::Row::integer)
        .value_or(0);
  });
}

std::int64_t current_metadata_bytes(catalog::Catalog& catalog, const catalog::Loaded& table) {
  std::int64_t bytes = std::ssize(table.metadata->text());
  const iceberg::Snapshot* current = table.metadata->table().current_snapshot();
  if (current == nullptr) return bytes;
  for (const iceberg::ManifestFile& manifest : manifests_of({catalog, table.entry}, *current)) bytes += manifest.length;
  const std::string list = current->details().manifest_list;
  const auto object = catalog::find_object(catalog, table.entry, table.entry.path_of(list).value_or(""));
  return bytes + (object ? object->content.size : 0);
}

}  // namespace

bool each_current_file(catalog::Catalog& catalog, const catalog::Loaded& table,
                       const std::function<bool(const LiveFile&)>& visit) {
  if (table.metadata->table().current_snapshot() == nullptr) return true;
  const Job job{catalog, table.entry};
  const TableFiles files(job, table);
  bool goes_on = true;
  for (std::size_t manifest = 0; goes_on && manifest < files.manifests().size(); ++manifest) {
    files.each_data_file(manifest, [&](const LiveFile& file) { goes_on = goes_on && visit(file); });
  }
  return goes_on && std::ranges::all_of(files.deletes(), visit);
}

TableSpace measure_space(catalog::Catalog& catalog, const catalog::Loaded& table) {
  TableSpace space{.live_bytes = current_metadata_bytes(catalog, table),
                   .waiting_bytes = waiting_bytes(catalog, table.entry)};
  for (std::int64_t below = smallest_class_bytes; below <= limits::gib; below *= 4) space.sizes.push_back({below});
  space.sizes.push_back({INT64_MAX});
  // Several deletion vectors can share a file.
  std::unordered_set<std::string> delete_files;
  each_current_file(catalog, table, [&](const LiveFile& live) {
    const iceberg::ContentFile& file = live.entry.file;
    const std::int64_t bytes = std::clamp<std::int64_t>(file.size_bytes, 0, limits::object_bytes);
    const bool is_data = file.content == iceberg::FileContent::data;
    if (table.entry.path_of(file.path) && (is_data || delete_files.insert(file.path).second)) space.live_bytes += bytes;
    if (!is_data) return true;
    SizeClass& size = *std::ranges::upper_bound(space.sizes, bytes, {}, &SizeClass::below_bytes);
    ++size.files;
    size.bytes += bytes;
    return true;
  });
  space.history_bytes =
      std::max<std::int64_t>(catalog::stored_bytes(catalog, table.entry) - space.live_bytes - space.waiting_bytes, 0);
  return space;
}

}  // namespace nilas::maintenance
