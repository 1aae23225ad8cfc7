#include <cmath>

#include <gmock/gmock.h>

#include "base/encoding.h"
#include "iceberg/sample_table.h"
#include "iceberg/values/apply_transform.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

Type type_of(std::string_view name) {
  return parse_type(json::string(name));
}

Value value_of(std::string_view type, std::string_view text) {
  return parse_value(type_of(type), parse(text)).value();
}

struct Example {
  std::string_view type;
  std::string_view json;
  std::string_view result;
};

TEST(Values, HaveOneJsonFormAndOneBinaryForm) {
  for (const auto& [name, text, hex] : std::initializer_list<Example>{
           {"boolean", "true", "01"},
           {"int", "-2", "feffffff"},
           {"long", "258", "0201000000000000"},
           {"float", "1.5", "0000c03f"},
           {"double", R"("-Infinity")", "000000000000f0ff"},
           {"decimal(9, 2)", R"("-0.01")", "ff"},
           {"decimal(9, 2)", R"("1.28")", "0080"},
           {"decimal(38, 0)", R"("99999999999999999999999999999999999999")", "4b3b4ca85a86c47a098a223fffffffff"},
           {"date", R"("1969-12-31")", "ffffffff"},
           {"date", R"("+5881580-07-11")", "ffffff7f"},
           {"time", R"("00:00:01.000001")", "41420f0000000000"},
           {"timestamp", R"("1969-12-31T23:59:59.999999")", "ffffffffffffffff"},
           {"timestamptz", R"("-290308-12-21T19:59:05.224192+00:00")", "0000000000000080"},
           {"timestamptz_ns", R"("1970-01-01T00:00:00.000000002+00:00")", "0200000000000000"},
           {"string", R"("冰")", "e586b0"},
           {"uuid", R"("00112233-4455-6677-8899-aabbccddeeff")", "00112233445566778899aabbccddeeff"},
           {"fixed[2]", R"("00FE")", "00fe"},
           {"binary", R"("")", ""}}) {
    const Type type = type_of(name);
    const Value value = value_of(name, text);
    const std::string bytes = encode_value(type, view_of(value));
    EXPECT_EQ(to_hex(bytes), hex) << text;
    EXPECT_EQ(value_json(type, decode_value(type.kind, bytes)), parse(text)) << text;
  }
}

TEST(Values, AreNotReadFromJsonOfAnotherType) {
  for (const auto& [name, text] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"int", "2147483648"},
           {"long", "true"},
           {"decimal(3, 2)", R"("10.00")"},
           {"decimal(9, 2)", R"("1.001")"},
           {"date", R"("2023-02-29")"},
           {"time", R"("24:00:00")"},
           {"timestamp", R"("2020-01-01T00:00:00.0000001")"},
           {"timestamptz", R"("2020-01-01T00:00:00")"},
           {"timestamp_ns", R"("2263-01-01T00:00:00")"},
           {"fixed[2]", R"("00")"}}) {
    EXPECT_FALSE(parse_value(type_of(name), parse(text)).has_value()) << text;
  }
}

TEST(Values, AreReadFromBoundsOfANarrowerType) {
  const auto widened = [](std::string_view from, std::string_view text, std::string_view to) {
    const std::string bytes = encode_value(type_of(from), view_of(value_of(from, text)));
    return value_json(type_of(to), decode_value(type_of(to).kind, bytes));
  };
  EXPECT_EQ(widened("int", "-7", "long"), -7);
  EXPECT_EQ(widened("float", "0.25", "double"), 0.25);
  EXPECT_EQ(widened("date", R"("1969-12-30")", "timestamp_ns"), "1969-12-30T00:00:00.000000000");
  EXPECT_EQ(widened("date", R"("9999-12-30")", "timestamp_ns"), nullptr);
}

TEST(Values, SortNullFirstAndNanLast) {
  const std::vector<ValueView> ascending = {ValueView(), -HUGE_VAL, -0.0, 0.0, HUGE_VAL, -std::nan("")};
  for (std::size_t i = 1; i < ascending.size(); ++i) EXPECT_TRUE(compare(ascending[i - 1], ascending[i]) < 0) << i;
  EXPECT_TRUE(compare(std::string_view("z"), std::string_view("é")) < 0);
}

// The table spec's test values, Appendix B.
TEST(Transforms, HashAsTheSpecSays) {
  for (const auto& [name, text, hash] :
       std::initializer_list<Example>{{"int", "34", "2017239379"},
                                      {"decimal(4, 2)", R"("14.20")", "-500754589"},
                                      {"date", R"("2017-11-16")", "-653330422"},
                                      {"time", R"("22:31:08")", "-662762989"},
                                      {"timestamptz", R"("2017-11-16T14:31:08.000001-08:00")", "-1207196810"},
                                      {"timestamp_ns", R"("2017-11-16T22:31:08.000001001")", "-1207196810"},
                                      {"string", R"("iceberg")", "1210000089"},
                                      {"uuid", R"("f79c3e09-677c-4bbd-a479-3f349cb785e7")", "1488055340"},
                                      {"binary", R"("00010203")", "-188683207"}}) {
    EXPECT_EQ(std::to_string(bucket_hash(type_of(name).kind, view_of(value_of(name, text)))), hash) << name;
  }
}

TEST(Transforms, RoundDown) {
  const auto apply = [](std::string_view name, std::string_view type, std::string_view text) {
    const Transform transform = parse_transform(name);
    const Value value = value_of(type, text);
    return value_json(result_type(transform, type_of(type)),
                      apply_transform(transform, type_of(type).kind, view_of(value)));
  };
  EXPECT_EQ(apply("truncate[10]", "int", "-1"), -10);
  EXPECT_EQ(apply("truncate[50]", "decimal(9, 2)", R"("-0.01")"), "-0.50");
  EXPECT_EQ(apply("truncate[2]", "string", R"("冰🧊山")"), "冰🧊");
  EXPECT_EQ(apply("truncate[2]", "binary", R"("E586B0")"), "E586");
  EXPECT_EQ(apply("year", "date", R"("1969-01-01")"), -1);
  EXPECT_EQ(apply("month", "timestamp", R"("1968-12-31T23:59:59")"), -13);
  EXPECT_EQ(apply("day", "timestamp_ns", R"("1969-12-31T23:59:59.999999999")"), "1969-12-31");
  EXPECT_EQ(apply("hour", "timestamptz", R"("1970-01-01T00:30:00+01:00")"), -1);
  EXPECT_EQ(apply("void", "int", "3"), nullptr);
  EXPECT_EQ(apply("bucket[4]", "int", "null"), nullptr);
}

}  // namespace
}  // namespace nilas::iceberg
