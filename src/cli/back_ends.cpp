#include "cli/back_ends.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/location.h"
#include "iceberg/table_metadata.h"
#include "storage/postgres/store.h"
#include "storage/sqlite_store.h"

namespace nilas::cli {
namespace {

constexpr const char* back_ends_name = "back-ends";
constexpr std::size_t longest_prefix_bytes = 200;

std::string flags_of(const BackEnds& back_ends) {
  return std::string(trim(std::string(back_ends.postgres_url ? "--catalog " : "") + (back_ends.s3 ? "--storage" : "")));
}

std::optional<std::string> remembered_flags(const storage::Folder& data) {
  if (const std::optional<std::string> text = data.read_file(back_ends_name)) return std::string(trim(*text));
  return data.open_file(storage::catalog_file_in(data)) ? std::optional<std::string>("") : std::nullopt;
}

storage::S3Place parse_place(const std::string& address, const std::string& endpoint, const std::string& region) {
  const std::optional<catalog::Location> location = catalog::parse_location(address);
  const std::string prefix = iceberg::without_trailing_slashes(std::string(location.value_or(catalog::Location{}).key));
  const auto is_odd = [](std::string_view name) { return name.empty() || name == "." || name == ".."; };
  if (!location || location->bucket.empty() || prefix.size() > longest_prefix_bytes ||
      std::ranges::any_of(split(prefix, '/'), is_odd)) {
    refuse("--storage must be like s3://BUCKET/PREFIX, with a prefix of {} bytes at most, not '{}'",
           longest_prefix_bytes, address);
  }
  if (!endpoint.empty() && !endpoint.starts_with("http://") && !endpoint.starts_with("https://"))
    refuse("--storage-endpoint must start with https:// or http://, and '{}' does not", endpoint);
  const std::optional<std::string> id = environment("NILAS_STORAGE_ACCESS_KEY_ID");
  const std::optional<std::string> secret = environment("NILAS_STORAGE_SECRET_ACCESS_KEY");
  if (!id || !secret) refuse("With --storage, set NILAS_STORAGE_ACCESS_KEY_ID and NILAS_STORAGE_SECRET_ACCESS_KEY");
  return {{endpoint, {*id, *secret, "", region}, {environment("AWS_CA_BUNDLE").value_or("")}},
          std::string(location->bucket),
          prefix.empty() ? "" : prefix + '/'};
}

}  // namespace

std::unique_ptr<storage::CatalogStore> BackEnds::open_catalog_store(const storage::Folder& data) const {
  if (postgres_url) return std::make_unique<storage::PostgresStore>(*postgres_url);
  if (!data.open_file(catalog_file_in(data))) fail_errno("open", catalog_file_in(data));
  return std::make_unique<storage::SqliteStore>(catalog_file_in(data));
}

std::vector<Option> back_end_options(std::vector<Option> own) {
  own.append_range(std::vector<Option>{
      {"--catalog", "postgresql://USER@HOST/DATABASE, in place of SQLite; put a password in PGPASSWORD"},
      {"--storage",
       "s3://BUCKET/PREFIX, in place of the local disk, with the key in NILAS_STORAGE_ACCESS_KEY_ID and "
       "NILAS_STORAGE_SECRET_ACCESS_KEY"},
      {"--storage-endpoint",
       "That service's address, with {bucket} if that goes in the host name; the default is Amazon's"},
      {"--storage-region", "Its region; the default is us-east-1"}});
  return own;
}

BackEnds back_ends_of(const Arguments& arguments) {
  const auto given = [&](std::string_view flag, const char* variable) {
    return arguments.find(flag).or_else([&] { return environment(variable); }).transform([](const std::string& text) {
      return std::string(trim(text));
    });
  };
  BackEnds back_ends{given("--catalog", "NILAS_CATALOG")};
  if (const auto& url = back_ends.postgres_url;
      url && !url->starts_with("postgresql://") && !url->starts_with("postgres://"))
    refuse("--catalog must be like postgresql://USER@HOST:5432/DATABASE");
  const std::optional<std::string> endpoint = given("--storage-endpoint", "NILAS_STORAGE_ENDPOINT");
  if (const std::optional<std::string> address = given("--storage", "NILAS_STORAGE")) {
    back_ends.s3 = parse_place(*address, endpoint.value_or(""),
                               given("--storage-region", "NILAS_STORAGE_REGION").value_or("us-east-1"));
  } else if (endpoint) {
    refuse("--storage-endpoint needs --storage s3://BUCKET/PREFIX");
  }
  return back_ends;
}

void check_back_ends(const storage::Folder& data, const BackEnds& back_ends) {
  const std::optional<std::string> remembered = remembered_flags(data);
  if (!remembered || remembered == flags_of(back_ends)) return;
  if (remembered->empty())
    refuse(
        "{} holds an installation of its own. Take it to PostgreSQL and S3 with 'nilas data move', or choose another "
        "directory with --data.",
        data.path());
  refuse(
      "{} belongs to an installation that is served with {}. Give just that, or choose another directory with --data.",
      data.path(), *remembered);
}

void remember_back_ends(const storage::Folder& data, const BackEnds& back_ends) {
  if (back_ends.any() && remembered_flags(data) != flags_of(back_ends))
    data.write_file(back_ends_name, flags_of(back_ends) + '\n');
}

bool is_used_with_s3(const storage::Folder& data) {
  return remembered_flags(data).value_or("").contains("--storage");
}

}  // namespace nilas::cli
