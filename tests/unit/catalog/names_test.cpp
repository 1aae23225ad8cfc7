#include "catalog/names.h"

#include <array>
#include <random>

#include "catalog/entry.h"
#include "support/errors.h"

namespace nilas::catalog {
namespace {

TEST(Names, AnyNameCanBeTypedAsItIsSpelled) {
  constexpr unsigned seed = 20'270'102;
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  constexpr auto pieces = std::to_array<std::string_view>({"a", "B", ".", "`", "\"", "'", " ", "-", "北"});
  for (int i = 0; i < 2000; ++i) {
    std::vector<std::string> parts(1 + (random() % 3));
    for (std::string& part : parts) {
      for (auto count = 1 + (random() % 4); count > 0; --count) part += pieces.at(random() % pieces.size());
    }
    const std::string spelled = spell("lake", parts);
    parts.insert(parts.begin(), "lake");
    ASSERT_EQ(parse_spelled(spelled), parts) << spelled;
  }
}

TEST(Names, AMistypedNameIsRefused) {
  for (const char* text : {"", "a.", ".a", "a..b", "a.`b", "a.`b`c", "a.``"}) {
    EXPECT_THAT([&] { parse_spelled(text); }, refused(ErrorKind::invalid, "name")) << text;
  }
}

TEST(Names, ABucketIsADnsLabelThatNoRouteUses) {
  check_bucket_name("sales-2027");
  for (const char* name : {"ab", "Sales", "a.b.c", "-abc", "abc-", "iceberg", "config", "oauth", "fast--x-s3",
                           "00000000-0000-4000-8000-000000000000"}) {
    EXPECT_THAT([&] { check_bucket_name(name); }, refused(ErrorKind::invalid, name));
  }
}

TEST(Names, ALocationHoldsOnlyWhatLiesUnderIt) {
  const Entry table{.name = {.bucket = "lake"}, .prefix = "id"};
  for (const char* uri : {"s3://lake/id/a/b", "S3A://lake/id/a/b", "oss://lake/id/a/b"})
    EXPECT_EQ(table.path_of(uri), "a/b");
  for (const char* uri : {"s3://lake/id2/a", "s3://lake2/id/a", "s3://lake//id/a", "gs://lake/id/a", "s3://lake", ""}) {
    EXPECT_EQ(table.path_of(uri), std::nullopt) << uri;
  }
}

}  // namespace
}  // namespace nilas::catalog
