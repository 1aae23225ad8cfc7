#include "storage/schema.h"

#include <array>

#include <fmt/format.h>

#include "base/error.h"

namespace nilas::storage {
namespace {

constexpr std::array<const char*, format_version> schema_steps{
#include "storage/schema/1.sql.inc"
    ,
#include "storage/schema/2.sql.inc"
};

}  // namespace

void update_schema(sql::Session& session, std::string_view count_tables,
                   const std::function<std::string(std::string)>& translate) {
  // Version 1 did not record itself.
  std::int64_t version = session.one(count_tables, {}, &sql::Row::integer).value_or(0);
  if (version > 1) version = session.one("SELECT version FROM format", {}, &sql::Row::integer).value_or(version);
  if (version > format_version)
    fail(ErrorKind::unsupported,
         "The catalog store has format version {}, and this Nilas reads up to version {}. Upgrade Nilas.", version,
         format_version);
  for (const char* step : std::span(schema_steps).subspan(version)) session.execute_script(translate(step));
}

void copy_rows(sql::Session& sqlite, const ReadTable& read, sql::Session& to) {
  for (const std::string& table : sqlite.all(
           "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'format'", {},
           &sql::Row::text)) {
    const std::vector<std::string> types =
        sqlite.all("SELECT type FROM pragma_table_info(?1) ORDER BY cid", {table}, &sql::Row::text);
    std::string insert = fmt::format("INSERT INTO {} VALUES (?1", table);
    for (std::size_t number = 2; number <= types.size(); ++number) insert += fmt::format(", ?{}", number);
    insert += ')';
    to.execute("DELETE FROM " + table);
    std::vector<std::string> texts(types.size());
    std::vector<sql::Parameter> values(types.size());
    read("SELECT * FROM " + table, [&](sql::Row& row) {
      for (std::size_t i = 0; i < types.size(); ++i) {
        if (types[i] == "TEXT") {
          values[i] = std::string_view(texts[i] = row.text());
        } else if (types[i] == "BLOB") {
          values[i] = sql::Blob{texts[i] = row.text()};
        } else {
          values[i] = row.optional_integer();
        }
      }
      to.execute(insert, values);
    });
  }
}

}  // namespace nilas::storage
