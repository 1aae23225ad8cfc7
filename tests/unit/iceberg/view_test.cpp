#include "iceberg/update.h"
#include "iceberg/view_definition.h"
#include "sample_table.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

using testing::ElementsAre;

ViewVersion version_of(const std::string& sql, const std::string& dialect = "spark") {
  return {.id = 1, .timestamp_ms = 5, .representations = {{.sql = sql, .dialect = dialect}}};
}

ViewMetadata sample_view() {
  const ViewDefinition definition{.schema = sample_table().current_schema(), .version = version_of("select 1")};
  return new_view(definition, std::string(sample_uuid), "s3://lake/v", created_ms);
}

ViewMetadata replaced(const ViewMetadata& view, const ViewVersion& version) {
  const std::vector<ViewUpdate> updates{AddViewVersion{version}, SetCurrentViewVersion{}};
  return parse_view_metadata(parse(serialize(iceberg::apply(view, updates, later_ms).value())));
}

auto has_id(int id) {
  return testing::Field(&ViewVersion::id, id);
}

TEST(View, AnEarlierVersionIsReused) {
  const ViewMetadata view = replaced(replaced(sample_view(), version_of("select 2")), version_of("select 1"));
  EXPECT_THAT(view.versions, ElementsAre(has_id(1), has_id(2)));
  EXPECT_EQ(view.current_version_id, 1);
  EXPECT_EQ(view.version_log.back().timestamp_ms, later_ms);
}

TEST(View, OldVersionsExpireWithTheirLog) {
  ViewMetadata view = sample_view();
  view.properties["version.history.num-entries"] = "2";
  for (const char* sql : {"select 2", "select 3"}) view = replaced(view, version_of(sql));
  EXPECT_THAT(view.versions, ElementsAre(has_id(2), has_id(3)));
  EXPECT_EQ(view.version_log.size(), 2);
}

TEST(View, ADialectIsDroppedOnlyWhenAllowed) {
  ViewMetadata view = sample_view();
  EXPECT_EQ(replaced(view, version_of("select 2", "SPARK")).current_version_id, 2);
  EXPECT_THAT([&] { replaced(view, version_of("select 2", "trino")); },
              refused(ErrorKind::invalid, "loss of view dialects"));
  view.properties["replace.drop-dialect.allowed"] = "True";
  EXPECT_EQ(replaced(view, version_of("select 2", "trino")).current_version_id, 2);
}

TEST(View, VersionIdsCannotOverflow) {
  ViewVersion version = version_of("select 2");
  version.id = 2147483647;
  EXPECT_THAT([&] { replaced(sample_view(), version); }, refused(ErrorKind::invalid, "overflow"));
}

TEST(View, UnknownFieldsAndRepresentationsSurviveARoundTrip) {
  json::value value = parse(serialize(sample_view()));
  value.as_object()["x"] = 1;
  value.at_pointer("/versions/0").as_object()["x"] = 2;
  value.at_pointer("/versions/0/representations").as_array().push_back(parse(R"({"type": "plan", "bytes": "AAEC"})"));
  EXPECT_EQ(parse(serialize(parse_view_metadata(value))), value);
}

}  // namespace
}  // namespace nilas::iceberg
