#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "iceberg/sample_table.h"
#include "iceberg/scan/bind_filter.h"
#include "iceberg/scan/partition_filter.h"
#include "iceberg/scan/value_range.h"
#include "iceberg/values/apply_transform.h"
#include "iceberg/values/binary.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

Schema schema_with_column(std::string_view type) {
  return parse_schema(
      parse(fmt::format(R"({{"type":"struct","fields":[{{"id":1,"name":"x","required":false,"type":"{}"}}]}})", type)));
}

Expression bound(const Schema& schema, std::string_view filter) {
  return bind_filter(parse(filter), {&schema});
}

bool matches(const Expression& filter, const ValueView& value) {
  return filter.may_match([&](const Predicate& predicate) {
    return predicate.accepts(apply_transform(predicate.transform, predicate.column_type.kind, value));
  });
}

/// Those of the numbers 0 to 5 that may pass.
std::string passing(std::string_view filter) {
  const Expression expression = bound(schema_with_column("int"), filter);
  std::string digits;
  for (std::int64_t x = 0; x <= 5; ++x) digits += matches(expression, x) ? std::to_string(x) : "";
  return digits;
}

bool file_may_match(std::string_view type, std::string_view filter, const ValueView& lower, const ValueView& upper) {
  const Schema schema = schema_with_column(type);
  const std::string low = encode_value(schema.fields()[0].type, lower);
  const std::string high = encode_value(schema.fields()[0].type, upper);
  const ColumnStats stats{.values = 2, .nulls = 0, .nans = 0, .lower = low, .upper = high};
  const std::int32_t column = 1;
  return may_match(bound(schema, filter), {{&column, 1}, {&stats, 1}});
}

TEST(Filter, IsReadInTheOlderAndTheNewerForms) {
  EXPECT_EQ(passing(R"({"type":"false"})"), "");
  EXPECT_EQ(passing(R"({"type":"not","child":{"type":"literal","value":false}})"), "012345");
  EXPECT_EQ(passing(R"({"type":"lt","term":{"type":"reference","term":"x"},"value":{"type":"literal","value":2}})"),
            "01");
  EXPECT_EQ(passing(R"({"type":"lt","left":3,"right":{"type":"reference","id":1}})"), "45");
  EXPECT_EQ(passing(R"({"type":"in","child":{"type":"reference","name":"x"},
                        "values":{"type":"literals","values":[4,1],"data-type":"long"}})"),
            "14");
  EXPECT_EQ(passing(R"({"type":"eq","term":{"type":"transform","transform":"truncate[2]","term":"x"},"value":2})"),
            "23");
  EXPECT_EQ(passing(R"({"type":"eq","right":2,"left":{"type":"apply","arguments":[2,{"type":"reference","name":"x"}],
                        "function":{"catalog":"iceberg_functions","identifier":["truncate"]}}})"),
            "23");
}

TEST(Filter, LetsEveryRowPassWhatItCannotEvaluate) {
  for (const std::string_view test :
       {R"({"type":"eq","left":{"type":"reference","id":1},"right":{"type":"reference","id":1}})",
        R"({"type":"eq","left":"x","right":1})",
        R"({"type":"eq","right":1,"left":{"type":"apply","function":["mine","year"],"arguments":[]}})"}) {
    EXPECT_EQ(passing(test), "012345");
    EXPECT_EQ(passing(fmt::format(R"({{"type":"not","child":{}}})", test)), "012345");
  }
}

TEST(Filter, ComparesWithNumbersThatTheTypeLacks) {
  EXPECT_EQ(passing(R"({"type":"lt","term":"x","value":1.5})"), "01");
  EXPECT_EQ(passing(R"({"type":"gt-eq","term":"x","value":"3.5"})"), "45");
  EXPECT_EQ(passing(R"({"type":"in","term":"x","values":[1.5,2,4294967297]})"), "2");
  EXPECT_EQ(passing(R"({"type":"lt","term":"x","value":4294967297})"), "012345");
  EXPECT_EQ(passing(R"({"type":"lt","term":"x","value":-1e300})"), "");
}

TEST(Filter, IsRefusedWithItsCause) {
  const auto expect_refused = [](std::string_view type, std::string_view filter, const char* cause) {
    EXPECT_THAT([&] { bound(schema_with_column(type), filter); }, refused(ErrorKind::invalid, cause));
  };
  expect_refused("int", R"({"type":"is-nan","term":"x"})", "floating-point");
  expect_refused("int", R"({"type":"starts-with","term":"x","value":"1"})", "a string");
  expect_refused("int", R"({"type":"eq","term":"x","value":null})", "value");
  expect_refused("double", R"({"type":"eq","term":"x","value":"NaN"})", "NaN");
  expect_refused("string", R"({"type":"is-null","term":{"type":"transform","transform":"day","term":"x"}})", "day");
}

TEST(Filter, KeepsFilesWhoseBoundsCouldMislead) {
  EXPECT_TRUE(file_may_match("double", R"({"type":"eq","term":"x","value":0})", -1.0, -0.0));
  EXPECT_FALSE(file_may_match("double", R"({"type":"gt","term":"x","value":0})", -1.0, -0.0));
  EXPECT_TRUE(file_may_match("uuid", R"({"type":"eq","term":"x","value":"00000000-0000-0000-0000-000000000001"})",
                             std::string_view(std::string(16, '\x90')), std::string_view(std::string(16, '\x10'))));
}

TEST(Filter, IsNotProjectedThroughATransformThatOverflows) {
  const auto may_match = [](std::string_view type, std::string_view transform, std::string_view filter) {
    const Expression expression = bound(schema_with_column(type), filter);
    const PartitionSpec spec{.fields = {{.source_id = 1, .transform = parse_transform(transform)}}};
    return PartitionFilter(expression, spec).may_match(std::vector<Value>{std::int64_t{0}});
  };
  EXPECT_TRUE(may_match("timestamp", "hour", R"({"type":"lt","term":"x","value":9223372036854775807})"));
  EXPECT_TRUE(may_match("int", "truncate[10]", R"({"type":"gt-eq","term":"x","value":-2147483648})"));
}

std::string random_filter(std::mt19937& random, int depth) {
  constexpr std::array names = {"lt", "lt-eq", "gt", "gt-eq", "eq", "not-eq"};
  const auto number = [&] { return static_cast<int>(random() % 140) - 70; };
  switch (depth == 0 ? 3 + (random() % 3) : random() % 6) {
    case 0: return fmt::format(R"({{"type":"not","child":{}}})", random_filter(random, depth - 1));
    case 1:
    case 2:
      return fmt::format(R"({{"type":"{}","left":{},"right":{}}})", random() % 2 == 0 ? "and" : "or",
                         random_filter(random, depth - 1), random_filter(random, depth - 1));
    case 3: return fmt::format(R"({{"type":"in","term":"x","values":[{},{}]}})", number(), number());
    default: return fmt::format(R"({{"type":"{}","term":"x","value":{}}})", names.at(random() % 6), number());
  }
}

TEST(Filter, AgreesWithItsProjectionAndItsResidualOnEveryRow) {
  constexpr unsigned seed = 5;
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937 random(seed);
  int settled = 0;
  for (const auto& [type, name] : {std::pair("int", "identity"),
                                   {"int", "truncate[7]"},
                                   {"long", "bucket[3]"},
                                   {"date", "month"},
                                   {"date", "day"},
                                   {"timestamp", "hour"}}) {
    const Schema schema = schema_with_column(type);
    const PartitionSpec spec{.fields = {{.source_id = 1, .transform = parse_transform(name)}}};
    for (int round = 0; round < 60; ++round) {
      const std::string text = random_filter(random, 2);
      const Expression filter = bound(schema, text);
      const PartitionFilter partitions(filter, spec);
      for (std::int64_t x = -72; x <= 72; ++x) {
        const std::vector partition = {
            copy_of(apply_transform(spec.fields[0].transform, schema.fields()[0].type.kind, x))};
        const std::string residual = partitions.residual(partition);
        ASSERT_TRUE(partitions.may_match(partition) || !matches(filter, x)) << name << text << x;
        ASSERT_EQ(matches(bound(schema, residual), x), matches(filter, x)) << name << text << x;
        settled += residual == "true" ? 1 : 0;
      }
    }
  }
  EXPECT_GT(settled, 5000);
}

}  // namespace
}  // namespace nilas::iceberg
