#include "iceberg/schema.h"

#include <fmt/format.h>

#include "sample_table.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

std::string field(int id, std::string_view name, std::string_view type, std::string_view more = "") {
  return fmt::format(R"({{"id": {}, "name": "{}", "required": true, "type": {}{}}})", id, name, type, more);
}

std::string struct_of(std::string_view fields, std::string_view more = "") {
  return fmt::format(R"({{"type": "struct", "fields": [{}]{}}})", fields, more);
}

std::string list_of(int id, std::string_view type) {
  return fmt::format(R"({{"type": "list", "element-id": {}, "element-required": true, "element": {}}})", id, type);
}

Schema schema_of(std::string_view fields, std::string_view more = "") {
  return parse_schema(parse(struct_of(fields, more)));
}

TEST(Type, NamesAreWrittenAsJavaWritesThem) {
  for (const auto& [sent, written] : std::initializer_list<std::pair<const char*, const char*>>{
           {"LONG", "long"},
           {"decimal(9,2)", "decimal(9, 2)"},
           {"fixed[ 16 ]", "fixed[16]"},
           {"timestamptz_ns", "timestamptz_ns"},
           {"geometry(ogc:crs84)", "geometry"},
           {"geometry(srid:3857)", "geometry(srid:3857)"},
           {"geography(OGC:CRS84, spherical)", "geography"},
           {"geography(OGC:CRS84,Karney)", "geography(OGC:CRS84, karney)"}}) {
    EXPECT_EQ(type_name(parse_type(sent)), written);
  }
}

TEST(Type, MalformedNamesAreRefused) {
  for (const char* name : {"", "text", "struct", "int(4)", "decimal", "decimal(", "decimal(39, 0)", "decimal(0, 0)",
                           "decimal(4, 5)", "decimal(4, -1)", "fixed[0]", "fixed[]", "fixed[4294967297]", "geometry()",
                           "geometry(a, b)", "geography(a, straight)"}) {
    EXPECT_THAT([&] { parse_type(name); }, refused(ErrorKind::invalid, "Invalid type")) << name;
  }
}

TEST(Schema, FindsFieldsByIdAndByName) {
  const Schema schema = schema_of(field(7, "a.b", R"("int")") + "," +
                                  field(2, "Stops", list_of(9, struct_of(field(4, "city", R"("string")")))));
  EXPECT_EQ(schema.find("a.b")->id, 7);
  EXPECT_EQ(schema.find("Stops.element.city")->id, 4);
  EXPECT_EQ(schema.find("Stops.city")->id, 4);
  EXPECT_EQ(schema.find("stops.city"), nullptr);
  EXPECT_EQ(schema.find("stops.CITY", false)->id, 4);
  EXPECT_EQ(schema.find(3), nullptr);
  EXPECT_EQ(schema.name_of(4), "Stops.element.city");
  EXPECT_EQ(schema.parent(4)->id, 9);
  EXPECT_EQ(schema.highest_field_id(), 9);
}

TEST(Schema, FreshIdsNumberAStructBeforeWhatItHolds) {
  const Schema fresh = with_fresh_ids(
      schema_of(field(10, "place", struct_of(field(30, "city", R"("string")"))) + "," + field(20, "n", R"("int")"),
                R"(, "identifier-field-ids": [30], "schema-id": 8)"));
  EXPECT_EQ(fresh.id(), 0);
  EXPECT_EQ(fresh.find("n")->id, 2);
  EXPECT_EQ(fresh.find("place.city")->id, 3);
  EXPECT_THAT(fresh.identifier_field_ids(), testing::ElementsAre(3));
}

TEST(Schema, RepeatedNamesAndIdsAreRefused) {
  const std::string inner = field(1, "a", struct_of(field(2, "b", R"("int")"))) + ",";
  EXPECT_THAT([&] { schema_of(inner + field(3, "a.b", R"("int")")); }, refused(ErrorKind::invalid, "for name a.b"));
  EXPECT_THAT([&] { schema_of(inner + field(2, "c", R"("int")")); }, refused(ErrorKind::invalid, "for id 2"));
}

TEST(Schema, IdentifierFieldsAreRequiredExactAndOutsideLists) {
  const auto with_identifier = [](int id) {
    return [=] {
      schema_of(field(1, "f", R"("float")") + "," + field(2, "l", list_of(3, R"("int")")),
                fmt::format(R"(, "identifier-field-ids": [{}])", id));
    };
  };
  EXPECT_THAT(with_identifier(1), refused(ErrorKind::invalid, "float"));
  EXPECT_THAT(with_identifier(2), refused(ErrorKind::invalid, "not primitive"));
  EXPECT_THAT(with_identifier(3), refused(ErrorKind::invalid, "in a list"));
  EXPECT_THAT(with_identifier(4), refused(ErrorKind::invalid, "no field"));
}

TEST(Schema, DefaultsAreWrittenSoThatJavaReadsThem) {
  const Schema schema = schema_of(field(1, "x", R"("double")", R"(, "write-default": 3, "initial-default": null)"));
  const json::object written = parse(schema.json_text()).at("fields").at(0).as_object();
  EXPECT_TRUE(written.at("write-default").is_double());
  EXPECT_FALSE(written.contains("initial-default"));
}

TEST(Schema, NestingThatCouldNotBeReadBackIsRefused) {
  std::string type = R"("int")";
  for (int id = 1; id < 80; ++id) type = struct_of(field(id, "s", type));
  EXPECT_THAT([&] { parse_schema(parse(type)); }, refused(ErrorKind::invalid, "levels deep"));
}

TEST(Schema, LongNamesAboveManyFieldsAreRefused) {
  std::string fields = field(1, "c1", R"("int")");
  for (int id = 2; id < 100; ++id) fields += "," + field(id, fmt::format("c{}", id), R"("int")");
  EXPECT_THAT([&] { schema_of(field(100, std::string(1 << 20, 'n'), struct_of(fields))); },
              refused(ErrorKind::invalid, "field names take more than"));
}

}  // namespace
}  // namespace nilas::iceberg
