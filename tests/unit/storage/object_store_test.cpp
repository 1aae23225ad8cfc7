#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "base/parallel.h"
#include "storage/content.h"
#include "storage/disk_path.h"
#include "storage/local_object_store.h"
#include "support/back_ends.h"
#include "support/errors.h"
#include "support/scratch_folder.h"

namespace nilas::storage {
namespace {

constexpr unsigned seed = 20'270'102;

/// From so few pieces that keys often meet as each other's folders, and as each other's escaped forms.
std::string odd_path(std::mt19937& random) {
  static const auto pieces =
      std::to_array<std::string>({"a", "a", "/", "/", "/", ".", "..", ".escaped", "=", "%2F", "北",
                                  std::string(1, '\0'), std::string(199, 'a'), std::string(255, '%')});
  std::string path;
  for (auto count = random() % 5; count > 0; --count) path += pieces.at(random() % pieces.size());
  return path;
}

class ObjectStoreTest : public testing::Test {
 protected:
  Content put(const std::string& path, std::string_view bytes) {
    ContentWriter writer(store_);
    for (std::size_t start = 0; start < bytes.size(); start += 50'001) writer.append(bytes.substr(start, 50'001));
    StagedContent staged = std::move(writer).finish();
    staged.object->publish({"bucket/table", path});
    return staged.content;
  }

  std::string read(const Content& content, ByteRange range) {
    ContentReader reader(store_, {"bucket/table", "a"}, content, range);
    std::string bytes;
    for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) bytes += piece;
    return bytes;
  }

  ScratchFolder scratch_;
  std::unique_ptr<ObjectStore> opened_ = open_tested_objects(scratch_);
  ObjectStore& store_ = *opened_;
};

TEST(DiskPath, NoTwoKeysShareAnEscapedPathAndEachStaysInItsFolder) {
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  std::map<std::string, std::string> owners;
  for (int i = 0; i < 5000; ++i) {
    const ObjectKey key{"table", odd_path(random)};
    const std::string escaped = escaped_path(key);
    ASSERT_EQ(owners.try_emplace(escaped, key.path).first->second, key.path);
    ASSERT_TRUE(escaped.starts_with("table/.escaped/"));
    ASSERT_FALSE(plain_path(key).value_or("").starts_with("table/.escaped/"));
    // Only its last name ends in this sign, so it is no other's folder.
    ASSERT_EQ(escaped.find('='), escaped.size() - 1);
    for (const std::filesystem::path path : {escaped, plain_path(key).value_or(escaped)}) {
      ASSERT_EQ(path.lexically_normal().string(), path.string());
      for (const std::filesystem::path& name : path) ASSERT_LE(name.string().size(), 255U);
    }
  }
}

TEST_F(ObjectStoreTest, BehavesAsAMapWhateverTheKeys) {
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  std::map<std::string, std::optional<std::string>> model;
  for (int step = 0; step < 300; ++step) {
    const std::string path = odd_path(random);
    if (random() % 4 == 0) {
      store_.remove({"bucket/table", path});
      model[path].reset();
    } else {
      put(path, model[path].emplace(std::to_string(1000 + step)));
    }
  }
  for (const auto& [path, expected] : model) {
    std::optional<std::string> found;
    if (const auto reader = store_.open({"bucket/table", path})) reader->read(0, found.emplace(4, ' '));
    EXPECT_EQ(found, expected) << path;
  }
  store_.walk("bucket/table",
              [&](const ListedObject& file) { EXPECT_TRUE(std::exchange(model.at(file.path), std::nullopt)); });
  for (const auto& [path, unseen] : model) EXPECT_EQ(unseen, std::nullopt) << path;
  store_.remove_folder("bucket/table");
  EXPECT_THAT(store_.list("bucket"), testing::IsEmpty());
}

TEST_F(ObjectStoreTest, ALargeObjectIsStoredCopiedAndJoined) {
  std::string bytes(17 * limits::mib, ' ');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 251);
  const Content content = put("a.parquet", bytes);
  store_.stage_copy({"bucket/table", "a.parquet"})->publish({"bucket/table", "a"});
  EXPECT_TRUE(read(content, {0, content.size}) == bytes);

  const Content joined = join_contents(std::array{content, put("end", "end")}, "").value();
  const std::array<SizedKey, 2> pieces{{{{"bucket/table", "a.parquet"}, content.size}, {{"bucket/table", "end"}, 3}}};
  const std::unique_ptr<StagedObject> staged = store_.stage_join(pieces);
  staged ? staged->publish({"bucket/table", "a"}) : static_cast<void>(put("a", bytes + "end"));
  EXPECT_TRUE(describe_content(store_, {"bucket/table", "a"}).same_bytes(joined));
}

TEST_F(ObjectStoreTest, MoreObjectsThanAPageHoldsAreWalkedAndRemoved) {
  std::vector<std::string> paths(1100);
  for_each_parallel(paths.size(), 8,
                    [&](std::size_t i) { put(paths[i] = "data/p=a+b %/" + std::to_string(i) + ".parquet", "x"); });
  const auto walked = [&] {
    std::vector<std::string> found;
    store_.walk("bucket/table", [&](ListedObject file) { found.push_back(std::move(file.path)); });
    std::ranges::sort(found);
    return found;
  };
  std::ranges::sort(paths);
  EXPECT_EQ(walked(), paths);
  store_.remove_many("bucket/table", std::span(paths).subspan(1));
  EXPECT_THAT(walked(), testing::ElementsAre(paths.front()));
}

TEST_F(ObjectStoreTest, AnyRangeReadsBackUnlessItTouchesADamagedBlock) {
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  constexpr std::int64_t block = 65'536;
  std::string bytes((11 * block) + 5, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random());
  const Content content = put("a", bytes);
  bytes[(6 * block) + 9] ^= 1;
  EXPECT_FALSE(put("a", bytes).same_bytes(content));

  const auto near_an_edge = [&] { return std::max<std::int64_t>(0, (random() % 12 * block) + (random() % 5) - 2); };
  for (int i = 0; i < 200; ++i) {
    const auto [first, last] = std::minmax({near_an_edge(), near_an_edge()});
    const ByteRange range{first, last + 1 - first};
    if (first < 7 * block && last >= 6 * block) {
      EXPECT_THAT([&] { read(content, range); }, refused(ErrorKind::corrupt, "block at byte 393216"));
    } else {
      EXPECT_TRUE(read(content, range) == bytes.substr(range.offset, range.length)) << first << '-' << last;
    }
  }
}

}  // namespace
}  // namespace nilas::storage
