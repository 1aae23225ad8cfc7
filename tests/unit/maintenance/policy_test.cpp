#include "maintenance/compaction/policy.h"

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "base/limits.h"

namespace nilas::maintenance {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::int64_t target = 512 * limits::mib;
constexpr Candidate tiny{.bytes = 4 * limits::kib, .rows = 100};
constexpr Candidate full{.bytes = target, .rows = 10'000'000};

/// One partition under a stream of appends, which counts how often each file's rows have been rewritten.
struct Partition {
  std::vector<Candidate> files;
  std::vector<int> rewrites;

  void append(const Candidate& file) {
    files.push_back(file);
    rewrites.push_back(0);
  }

  void compact() {
    std::vector<std::size_t> chosen = choose_worthwhile(files, target);
    if (chosen.empty()) return;
    Candidate merged{.compacted = true};
    int most = 0;
    std::ranges::reverse(chosen);
    for (const std::size_t place : chosen) {
      merged.bytes += files[place].bytes;
      merged.rows += files[place].rows;
      most = std::max(most, rewrites[place]);
      files.erase(files.begin() + static_cast<std::ptrdiff_t>(place));
      rewrites.erase(rewrites.begin() + static_cast<std::ptrdiff_t>(place));
    }
    files.push_back(merged);
    rewrites.push_back(most + 1);
  }
};

TEST(CompactionPolicy, RewritesNoRowMoreThanFourTimesOverTenThousandAppends) {
  for (const unsigned most_appends_between_runs : {1U, 2U, 5U, 9U, 40U, 700U}) {
    SCOPED_TRACE(testing::Message() << "seed " << most_appends_between_runs);
    std::mt19937 random(most_appends_between_runs);
    Partition partition;
    std::size_t most_files = 0;
    for (int appends = 0; appends < 10'000; ++appends) {
      partition.append(tiny);
      if (random() % most_appends_between_runs != 0) continue;
      partition.compact();
      most_files = std::max(most_files, partition.files.size());
    }
    EXPECT_LE(std::ranges::max(partition.rewrites), 4);
    EXPECT_LE(most_files, 40);
  }
}

TEST(CompactionPolicy, WaitsForFiveSmallFiles) {
  std::vector<Candidate> files{tiny, tiny, full, tiny, tiny};
  EXPECT_THAT(choose_worthwhile(files, target), IsEmpty());
  files.push_back(tiny);
  EXPECT_THAT(choose_worthwhile(files, target), ElementsAre(0, 1, 3, 4, 5));
}

TEST(CompactionPolicy, RewritesOneFileThatDeletesWeighOn) {
  Candidate file = full;
  file.delete_files = 1;
  file.deleted_share = 0.01;
  EXPECT_THAT(choose_worthwhile({&file, 1}, target), IsEmpty());
  EXPECT_THAT(choose_all_useful({&file, 1}, target), SizeIs(1));
  file.deleted_share = 0.1;
  EXPECT_THAT(choose_worthwhile({&file, 1}, target), SizeIs(1));
}

TEST(CompactionPolicy, WeighsManyDeleteFilesAgainstTheFilesSize) {
  std::vector<Candidate> files{tiny, full};
  for (Candidate& file : files) file.delete_files = 5;
  EXPECT_THAT(choose_worthwhile(files, target), ElementsAre(0));
  files[1].delete_files = 60;
  EXPECT_THAT(choose_worthwhile(files, target), ElementsAre(0, 1));
}

TEST(CompactionPolicy, WhenAskedTakesWhatCanBeMadeFewer) {
  constexpr Candidate over_half{.bytes = 300 * limits::mib, .rows = 1000};
  EXPECT_THAT(choose_all_useful(std::vector{tiny, full, tiny}, target), ElementsAre(0, 2));
  EXPECT_THAT(choose_all_useful(std::vector{tiny, full}, target), IsEmpty());
  EXPECT_THAT(choose_all_useful(std::vector{over_half, over_half}, target), IsEmpty());
}

}  // namespace
}  // namespace nilas::maintenance
