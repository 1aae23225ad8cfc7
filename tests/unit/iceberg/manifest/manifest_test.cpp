#include <random>

#include <gmock/gmock.h>

#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/manifest_writer.h"
#include "iceberg/sample_table.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

TableMetadata by_station(int version) {
  return updated(sample_table(version), R"({"action":"add-spec","spec":{"fields":[
      {"source-id":2,"field-id":1000,"name":"1 站","transform":"truncate[2]"}]}})");
}

ManifestEntry entry_of(std::string path, Value station) {
  return {.file = {.path = std::move(path),
                   .format = "PARQUET",
                   .partition = {std::move(station)},
                   .record_count = 10,
                   .size_bytes = 700,
                   .metrics = {{{1, 5}}, {{1, 10}, {2, 10}}, {{2, 1}}, {{3, 0}}, {{2, "a"}}, {{2, ""}}},
                   .key_metadata = "key",
                   .split_offsets = {4, 300},
                   .sort_order_id = 0}};
}

WrittenManifest write(const TableMetadata& table, const std::vector<ManifestEntry>& entries,
                      ManifestContent content = ManifestContent::data) {
  ManifestWriter writer(table, 1, content, 77);
  for (const ManifestEntry& entry : entries) writer.add(entry);
  return std::move(writer).finish("m.avro");
}

WrittenList list_of(const TableMetadata& table, const ManifestFile& manifest) {
  return write_manifest_list(table, {.snapshot_id = 77, .sequence_number = 9, .first_row_id = 100}, {&manifest, 1});
}

std::vector<ManifestEntry> read(const TableMetadata& table, const WrittenManifest& written, EntryParts parts) {
  const ManifestFile listed = read_manifest_list(list_of(table, written.file).bytes, "list.avro").at(0);
  std::vector<ManifestEntry> entries;
  read_manifest(written.bytes, listed, parts, [&](ManifestEntry& entry) { entries.push_back(std::move(entry)); });
  return entries;
}

TEST(Manifest, KeepsEveryFieldAndInheritsNumbers) {
  for (const int version : {1, 2, 3}) {
    const TableMetadata table = by_station(version);
    std::vector<ManifestEntry> entries = {entry_of("a", "no"), entry_of("b", {}), entry_of("c", "ab"),
                                          entry_of("d", "ok")};
    entries[1].status = EntryStatus::deleted;
    entries[2].status = EntryStatus::existing;
    for (const std::size_t old : {1U, 2U}) {
      entries[old].snapshot_id = 5;
      entries[old].sequence_number = entries[old].file_sequence_number = version > 1 ? 2 * old : 0;
    }
    const WrittenManifest written = write(table, entries);
    const WrittenList list = list_of(table, written.file);
    const ManifestFile listed = read_manifest_list(list.bytes, "list.avro").at(0);
    EXPECT_EQ(list.added_rows, version == 3 ? 30 : 0);
    EXPECT_EQ(listed.min_sequence_number, version > 1 ? 4 : 0);
    EXPECT_TRUE((listed.added == EntryCounts{2, 20}));
    EXPECT_TRUE((listed.partitions == std::vector<PartitionSummary>{{true, false, "ab", "ok"}}));

    for (const std::size_t fresh : {0U, 3U}) {
      entries[fresh].snapshot_id = 77;
      entries[fresh].sequence_number = entries[fresh].file_sequence_number = version > 1 ? 9 : 0;
    }
    if (version == 3) {
      entries[0].file.first_row_id = 100;
      entries[2].file.first_row_id = 110;
      entries[3].file.first_row_id = 120;
    }
    EXPECT_TRUE(read(table, written, {.partition = table.find_spec(1), .all_metrics = true}) == entries) << version;
  }
}

TEST(Manifest, SkipsThePartsThatAreNotWanted) {
  const TableMetadata table = by_station(2);
  const WrittenManifest written = write(table, {entry_of("a", "no")});
  const ContentFile bare = read(table, written, {}).at(0).file;
  EXPECT_TRUE(bare.path == "a" && bare.partition.empty() && bare.metrics == Metrics());
  const std::vector<std::int32_t> columns = {1};
  EXPECT_TRUE((read(table, written, {.metrics_of = columns}).at(0).file.metrics == Metrics{{{1, 5}}, {{1, 10}}}));
}

TEST(Manifest, RefusesEntriesThatItCannotHold) {
  const auto expect_refused = [](int version, const ManifestEntry& entry, ManifestContent content, const char* cause) {
    EXPECT_THAT([&] { write(by_station(version), {entry}, content); }, refused(ErrorKind::invalid, cause));
  };
  ManifestEntry entry = entry_of("a", std::int64_t{3});
  expect_refused(2, entry, ManifestContent::data, "does not fit");
  expect_refused(2, entry, ManifestContent::deletes, "cannot hold");
  entry.status = EntryStatus::existing;
  expect_refused(2, entry, ManifestContent::data, "sequence number");
  entry.file.content = FileContent::position_deletes;
  entry.file.format = "puffin";
  expect_refused(2, entry, ManifestContent::deletes, "Format version 2");
}

TEST(Manifest, IsReadOrRefusedWhateverTheDamage) {
  constexpr unsigned seed = 11;
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937 random(seed);
  for (const char* codec : {"uncompressed", "gzip", "snappy", "zstd"}) {
    TableMetadata table = by_station(3);
    table.properties["write.manifest.compression-codec"] = codec;
    const WrittenManifest written = write(table, std::vector(20, entry_of("a", "no")));
    int refusals = 0;
    for (int round = 0; round < 1000; ++round) {
      const bool is_list = round % 2 == 0;
      std::string bytes = is_list ? list_of(table, written.file).bytes : written.bytes;
      const std::size_t tail = round % 4 < 2 ? bytes.size() : 120;
      bytes[bytes.size() - 1 - (random() % tail)] = static_cast<char>(random());
      if (round % 10 == 9) bytes.resize(random() % bytes.size());
      try {
        if (is_list) read_manifest_list(bytes, "m.avro");
        if (!is_list) read_manifest(bytes, written.file, {table.find_spec(1), round % 3 == 0}, [](auto&) {});
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), ErrorKind::invalid) << error.what();
        ASSERT_THAT(error.what(), testing::HasSubstr("m.avro"));
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 300) << codec;
  }
}

}  // namespace
}  // namespace nilas::iceberg
