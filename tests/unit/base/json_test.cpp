#include "base/json.h"

#include "support/errors.h"

namespace nilas {
namespace {

TEST(Json, KeepsEveryDigitOfA64BitId) {
  const json::value value = parse_json(R"({"id":9223372036854775807})", "A snapshot");
  EXPECT_EQ(JsonFields(value, "a snapshot").required<std::int64_t>("id"), INT64_MAX);
}

TEST(Json, NamesTheFieldThatIsWrong) {
  const json::value value = parse_json(R"({"id":4294967296,"name":null})", "A field");
  JsonFields fields(value, "a field");
  EXPECT_THAT([&] { fields.required<std::int32_t>("id"); },
              refused(ErrorKind::invalid, "'id' of a field must be a 32-bit integer"));
  EXPECT_THAT([&] { fields.required<std::string>("name"); },
              refused(ErrorKind::invalid, "'name' of a field is missing"));
}

TEST(Json, KeepsTheFieldsThatNothingRead) {
  const json::value value = parse_json(R"({"known":1,"new":[2]})", "A field");
  JsonFields fields(value, "a field");
  fields.find("known");
  EXPECT_EQ(to_text(fields.unread()), R"({"new":[2]})");
}

TEST(Json, RefusesMalformedAndDeepText) {
  EXPECT_THAT([] { parse_json("{} x", "The body"); }, refused(ErrorKind::invalid, "The body is not valid JSON"));
  EXPECT_THAT([] { parse_json(std::string(1000, '['), "The body"); }, refused(ErrorKind::invalid, "nested more than"));
}

}  // namespace
}  // namespace nilas
