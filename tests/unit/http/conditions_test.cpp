#include "http/conditions.h"

#include "http/route_pattern.h"
#include "support/errors.h"

namespace nilas::http {
namespace {

TEST(Conditions, EveryRangeThatIsGrantedLiesWithinTheObject) {
  const std::vector<std::string> ends{"", "0", "1", "9", "10", "9223372036854775807", "9223372036854775808", "+1", " "};
  for (const std::int64_t size : {0, 1, 10}) {
    for (const std::string& first : ends) {
      for (const std::string& last : ends) {
        const RequestHead request{.headers = {{"range", "bytes=" + first + '-' + last}}};
        try {
          const std::optional<Range> range = requested_range(request, {}, size);
          EXPECT_TRUE(!range || (range->first >= 0 && range->length > 0 && range->length <= size - range->first))
              << first << '-' << last << " of " << size;
        } catch (const Error& error) {
          EXPECT_EQ(error.kind(), ErrorKind::bad_range);
        }
      }
    }
  }
}

TEST(Conditions, AnEtagMatchesOnlyAsAWhole) {
  for (const char* list : {"ab", R"("ab")", R"(W/"ab")", R"("x" , "ab")", " * "}) EXPECT_TRUE(etag_matches(list, "ab"));
  for (const char* list : {"", "\"", R"("a")", R"("abc")", R"("*")"}) EXPECT_FALSE(etag_matches(list, "ab")) << list;
}

TEST(RoutePattern, CapturesSegmentsBeforeTheyAreDecoded) {
  const RoutePattern pattern("/v1/{prefix}/tables/{table}");
  EXPECT_EQ(pattern.match(path_segments("//v1/lake/tables/a%2Fb/")),
            (Captures{{"prefix", "lake"}, {"table", "a%2Fb"}}));
  for (const char* path : {"/v1/lake/tables", "/v1/lake/tables/a/b", "/v1/lake/views/a"}) {
    EXPECT_FALSE(pattern.match(path_segments(path))) << path;
  }
}

}  // namespace
}  // namespace nilas::http
