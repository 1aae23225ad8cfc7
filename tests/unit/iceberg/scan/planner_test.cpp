#include "iceberg/scan/planner.h"

#include <deque>
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_writer.h"
#include "iceberg/sample_table.h"
#include "iceberg/scan/scan_token.h"
#include "iceberg/values/binary.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

/// The paths of the delete files, by the path of each data file.
using Tasks = std::map<std::string, std::string>;

ContentFile file_of(std::string path, std::int64_t id, FileContent content = FileContent::data) {
  const std::string bound = encode_value({.kind = TypeKind::int64}, id);
  return {.content = content,
          .path = std::move(path),
          .format = "PARQUET",
          .record_count = 1,
          .metrics = {.lower_bounds = {{1, bound}}, .upper_bounds = {{1, bound}}}};
}

ContentFile equality_deletes(std::string path, std::int64_t id) {
  ContentFile file = file_of(std::move(path), id, FileContent::equality_deletes);
  file.equality_ids = {1};
  return file;
}

ContentFile vector_for(std::string data_file) {
  return {.content = FileContent::position_deletes, .path = "v", .format = "PUFFIN", .referenced_data_file = data_file};
}

class Planner : public testing::Test {
 protected:
  void add_manifest(const std::vector<ContentFile>& files, std::int64_t sequence_number) {
    const bool is_data = files[0].content == FileContent::data;
    ManifestWriter writer(table_, 0, is_data ? ManifestContent::data : ManifestContent::deletes, 1);
    for (const ContentFile& file : files) writer.add({.sequence_number = sequence_number, .file = file});
    const WrittenManifest written = std::move(writer).finish(fmt::format("m{}", manifests_.size()));
    files_[manifests_.emplace_back(written.file).path] = written.bytes;
  }

  void commit() {
    files_["list"] = write_manifest_list(table_, {.snapshot_id = 1, .sequence_number = 9}, manifests_).bytes;
    set_snapshot(R"("manifest-list":"list")");
  }

  void set_snapshot(std::string_view manifests) {
    table_.snapshots = {parse_snapshot(parse(fmt::format(R"({{"snapshot-id":1,"timestamp-ms":1,{}}})", manifests)))};
  }

  Tasks plan(std::string_view filter = "true", std::size_t page_bytes = limits::scan_page_bytes) {
    const auto read_file = [&](const std::string& path) { return ++reads_, files_.at(path); };
    const ScanSource source{.table = table_, .table_id = "t", .read_file = read_file, .cache = cache_};
    const json::value request = parse(fmt::format(R"({{"snapshot-id":1,"filter":{}}})", filter));
    std::deque pending = {scan_token("t", parse_scan_request(table_, request))};
    Tasks tasks;
    for (pages_ = 0; !pending.empty(); pending.pop_front(), ++pages_) {
      const ScanPage page = plan_page(source, parse_scan_token("t", table_, pending.front()).value(), page_bytes);
      pending.insert(pending.end(), page.plan_tasks.begin(), page.plan_tasks.end());
      collect(parse(page.file_scan_tasks), parse(page.delete_files), tasks);
    }
    return tasks;
  }

  static void collect(const json::value& page, const json::value& deletes, Tasks& tasks) {
    for (const json::value& task : page.as_array()) {
      std::string paths;
      for (const json::value& place : JsonFields(task, "a task").elements("delete-file-references")) {
        paths += deletes.at(place.to_number<std::size_t>()).at("file-path").as_string();
      }
      EXPECT_TRUE(tasks.emplace(task.at("data-file").at("file-path").as_string(), paths).second);
    }
  }

  TableMetadata table_ = sample_table(3);
  std::vector<ManifestFile> manifests_;
  std::map<std::string, std::string> files_;
  ScanCache cache_;
  int reads_ = 0;
  int pages_ = 0;
};

TEST_F(Planner, AppliesDeletesBySequenceNumberFileAndBounds) {
  add_manifest({file_of("old", 1), file_of("other", 2), file_of("vectored", 1)}, 1);
  add_manifest({file_of("same", 1)}, 2);
  add_manifest({file_of("new", 1)}, 3);
  add_manifest({equality_deletes("e", 1), file_of("p", 0, FileContent::position_deletes), vector_for("vectored")}, 2);
  commit();
  EXPECT_EQ(plan(), (Tasks{{"old", "ep"}, {"other", "p"}, {"vectored", "ev"}, {"same", "p"}, {"new", ""}}));
}

TEST_F(Planner, KeepsAnEqualityDeleteWhoseOtherColumnsMissTheFilter) {
  ContentFile deletes = equality_deletes("e", 1);
  deletes.metrics.lower_bounds.emplace_back(2, "renamed");
  deletes.metrics.upper_bounds.emplace_back(2, "renamed");
  add_manifest({file_of("a", 1)}, 1);
  add_manifest({deletes}, 2);
  commit();
  EXPECT_EQ(plan(R"({"type":"eq","term":"station","value":"first"})"), (Tasks{{"a", "e"}}));
}

TEST_F(Planner, RefusesTwoVectorsForOneFile) {
  add_manifest({file_of("a", 1)}, 1);
  add_manifest({vector_for("a"), vector_for("a")}, 2);
  commit();
  EXPECT_THAT([&] { plan(); }, refused(ErrorKind::invalid, "more than one deletion vector"));
}

TEST_F(Planner, GivesEachTaskOnceWhateverThePageSize) {
  Tasks expected;
  for (int manifest = 0; manifest < 7; ++manifest) {
    std::vector<ContentFile> files;
    for (int i = 0; i < 3000; ++i) {
      files.push_back(file_of(fmt::format("\"{}-{}", manifest, i), i % 50));
      if (i % 50 < 2) expected[files.back().path] = i % 50 == 0 ? "e0" : "e1";
    }
    add_manifest(files, 1);
  }
  add_manifest({equality_deletes("e0", 0), equality_deletes("e1", 1)}, 2);
  commit();
  const std::string_view filter = R"({"type":"lt","term":"id","value":2})";
  for (const std::size_t page_bytes : {0U, 3000U, 1'000'000U}) {
    EXPECT_EQ(plan(filter, page_bytes), expected);
    EXPECT_EQ(pages_ == 1, page_bytes == 1'000'000);
  }
  EXPECT_EQ(reads_, files_.size());
}

TEST_F(Planner, ReadsAManifestAgainOnlyForColumnsThatItLacks) {
  add_manifest({file_of("a", 1), file_of("b", 2)}, 1);
  commit();
  EXPECT_EQ(plan().size(), 2);
  EXPECT_EQ(plan(R"({"type":"eq","term":"id","value":2})"), (Tasks{{"b", ""}}));
  EXPECT_EQ(plan(R"({"type":"eq","term":"id","value":1})"), (Tasks{{"a", ""}}));
  EXPECT_EQ(reads_, 3);
}

TEST_F(Planner, PlansAV1SnapshotThatHasNoManifestList) {
  table_ = sample_table(1);
  add_manifest({file_of("a", 1), file_of("b", 2)}, 0);
  set_snapshot(R"("manifests":["m0"])");
  EXPECT_EQ(plan(R"({"type":"gt","term":"id","value":1})"), (Tasks{{"b", ""}}));
}

}  // namespace
}  // namespace nilas::iceberg
