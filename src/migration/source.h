#pragma once

#include "catalog/names.h"
#include "iceberg/table_metadata.h"
#include "migration/files.h"

namespace nilas::migration {

struct SourceOptions {
  /// A folder or metadata file, on this machine or at s3://; http(s):// for a REST catalog; thrift:// for a metastore.
  std::string address;
  /// For the files. A REST catalog may give other settings.
  remote::S3Settings storage;
  /// For a REST catalog, which is signed in to with a token, an OAuth2 ID:SECRET, or the storage key under a signing
  /// name.
  std::string warehouse;
  std::string token;
  std::string credential;
  std::string signing_name;
};

/// A table as it is at one moment.
struct SourceTable {
  std::string metadata_location;
  iceberg::TableMetadata metadata;
  std::unique_ptr<Files> files;
};

/// Where tables are read from. It is never changed.
class Source {
 public:
  virtual ~Source() = default;

  /// The names of a namespace's Iceberg tables. Those of its other tables are added to `others`.
  virtual std::vector<std::string> list(const catalog::Levels& space, std::vector<std::string>& others) = 0;
  virtual SourceTable load(const catalog::Levels& space, const std::string& name) = 0;
};

bool is_catalog(std::string_view address);
/// A folder is one table or, if it `holds_tables`, a namespace; it has no use for the names of either.
std::unique_ptr<Source> open_source(const SourceOptions& options, bool holds_tables);

// The kinds.
std::unique_ptr<Source> open_rest_catalog(const SourceOptions& options);
std::unique_ptr<Source> open_metastore(const SourceOptions& options);
SourceTable read_table_at(const std::string& metadata_location, const remote::S3Settings& storage);

}  // namespace nilas::migration
