#include "migration/source.h"

#include <algorithm>
#include <filesystem>

#include "catalog/metadata_file.h"
#include "catalog/warehouse/versions.h"
#include "migration/checked_file.h"

namespace nilas::migration {
namespace {

bool is_metadata_file(std::string_view name) {
  return name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz");
}

class FolderSource final : public Source {
 public:
  FolderSource(const SourceOptions& options, bool holds_tables)
      : storage_(options.storage), files_(storage_), holds_tables_(holds_tables) {
    const auto absolute = [](const std::string& path) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string();
    };
    address_ =
        iceberg::without_trailing_slashes(local_path(options.address).transform(absolute).value_or(options.address));
  }

  std::vector<std::string> list(const catalog::Levels& /*space*/, std::vector<std::string>& others) override {
    std::vector<std::string> tables;
    for (std::string& name : files_.names_in(address_)) {
      if (name.starts_with('.')) continue;
      (std::ranges::any_of(files_.names_in(address_ + '/' + name + "/metadata"), is_metadata_file) ? tables : others)
          .push_back(std::move(name));
    }
    return tables;
  }

  SourceTable load(const catalog::Levels& /*space*/, const std::string& name) override {
    const std::string place = holds_tables_ ? address_ + '/' + name : address_;
    const std::string file = is_metadata_file(place) ? place : current_version(place);
    SourceTable table = read_table_at(file, storage_);
    const std::size_t end = file.rfind("/metadata/");
    if (end != std::string::npos) table.files->look_in(table.metadata.location, file.substr(0, end));
    return table;
  }

 private:
  /// The hint may be behind.
  std::string current_version(const std::string& folder) {
    std::vector<std::string> names = files_.names_in(folder + "/metadata");
    std::erase_if(names, std::not_fn(is_metadata_file));
    if (names.empty())
      fail(ErrorKind::not_found, "{} is no Iceberg table: there is no metadata file in {}/metadata", folder, folder);
    const auto version_of = [](const std::string& name) { return catalog::shown_version("metadata/" + name); };
    const std::string latest =
        std::ranges::max(names, {}, [&](const std::string& name) { return std::pair(version_of(name), name); });
    if (version_of(latest)) return folder + "/metadata/" + latest;
    refuse(
        "{0} belongs to a catalog, which alone knows its current metadata file. Import it from that catalog, or name "
        "the file, such as {0}/metadata/{1}",
        folder, latest);
  }

  remote::S3Settings storage_;
  Files files_;
  bool holds_tables_;
  std::string address_;
};

}  // namespace

bool is_catalog(std::string_view address) {
  return address.starts_with("thrift://") || address.starts_with("http://") || address.starts_with("https://");
}

std::unique_ptr<Source> open_source(const SourceOptions& options, bool holds_tables) {
  if (!is_catalog(options.address)) return std::make_unique<FolderSource>(options, holds_tables);
  return options.address.starts_with("thrift:") ? open_metastore(options) : open_rest_catalog(options);
}

SourceTable read_table_at(const std::string& metadata_location, const remote::S3Settings& storage) {
  auto files = std::make_unique<Files>(storage);
  std::string bytes = files->read(metadata_location, limits::metadata_bytes);
  try {
    return {
        metadata_location,
        iceberg::parse_table_metadata(parse_json(catalog::metadata_text(metadata_location, std::move(bytes)), "It")),
        std::move(files)};
  } catch (const Error& error) {
    fail_damaged(metadata_location, error.what());
  }
}

}  // namespace nilas::migration
