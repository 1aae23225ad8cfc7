// rewrite_manifests METADATA_FILE OUT_FOLDER
//
// Writes the manifests of a table's current snapshot again with Nilas's writer, so that tests can give them to other
// readers, and prints the snapshot that would commit them. The table's manifests lie beside its metadata file.

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <fmt/format.h>

#include "base/clock.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/manifest_writer.h"
#include "iceberg/manifest/partition_type.h"

namespace nilas::iceberg {
namespace {

using Path = std::filesystem::path;

std::string read(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

json::object rewrite(const Path& metadata_file, const Path& out) {
  const TableMetadata table = parse_table_metadata(parse_json(read(metadata_file), "The metadata"));
  const Snapshot& parent = *table.current_snapshot();
  const ListOwner owner{.snapshot_id = parent.id ^ 1,
                        .parent_id = parent.id,
                        .sequence_number = table.format_version > 1 ? table.last_sequence_number + 1 : 0,
                        .first_row_id = table.next_row_id};
  const auto read_file = [&](const std::string& uri) {
    return read(metadata_file.parent_path() / Path(uri).filename());
  };
  const auto uri_of = [&](std::size_t number) {
    return fmt::format("{}/metadata/rewritten-{}-{}.avro", table.location, owner.snapshot_id, number);
  };
  const auto write_file = [&](const std::string& uri, const std::string& bytes) {
    std::ofstream(out / Path(uri).filename(), std::ios::binary) << bytes;
  };

  std::vector<ManifestFile> written;
  for (const ManifestFile& manifest : read_manifests_of(parent, read_file)) {
    ManifestWriter writer(table, manifest.spec_id, manifest.content, owner.snapshot_id);
    const EntryParts parts{.partition = &spec_of(table, manifest.spec_id), .all_metrics = true};
    read_manifest(read_file(manifest.path), manifest, parts, [&](ManifestEntry& entry) {
      if (entry.is_live()) entry.status = EntryStatus::existing;
      writer.add(entry);
    });
    const WrittenManifest result = std::move(writer).finish(uri_of(written.size()));
    write_file(written.emplace_back(result.file).path, result.bytes);
  }
  const WrittenList list = write_manifest_list(table, owner, written);
  write_file(uri_of(written.size()), list.bytes);

  json::object snapshot{{"snapshot-id", owner.snapshot_id},         {"parent-snapshot-id", parent.id},
                        {"sequence-number", owner.sequence_number}, {"timestamp-ms", now_ms()},
                        {"manifest-list", uri_of(written.size())},  {"schema-id", table.current_schema_id}};
  snapshot["summary"] = json::object{{"operation", "replace"}};
  if (table.format_version >= 3)
    snapshot.insert({{"first-row-id", owner.first_row_id}, {"added-rows", list.added_rows}});
  return snapshot;
}

}  // namespace
}  // namespace nilas::iceberg

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("Usage: rewrite_manifests METADATA_FILE OUT_FOLDER");
  fmt::println("{}", nilas::to_text(nilas::iceberg::rewrite(arguments[1], arguments[2])));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
