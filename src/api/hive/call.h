#pragma once

#include <thrift_gen/metastore_types.h>

#include "api/exchange.h"
#include "catalog/entry.h"

/// The Hive Metastore, as Iceberg's catalogs use it. Its databases are the top-level namespaces of one bucket. Names
/// are matched as given and then in lower case, and new ones are put in lower case, as Hive does.
namespace nilas::api::hive {

struct Call : Exchange {
  catalog::Bucket bucket;

  /// These two throw `no_such_namespace`.
  [[nodiscard]] catalog::Namespace database(const std::string& name) const;
  [[nodiscard]] std::optional<catalog::Entry> find_table(const std::string& database_name,
                                                         const std::string& name) const;
};

void create_database(Call& call, const wire::Database& database);
wire::Database get_database(Call& call, const std::string& name);
std::vector<std::string> list_databases(Call& call, std::string_view pattern);
void alter_database(Call& call, const std::string& name, const wire::Database& database);
void drop_database(Call& call, const std::string& name, bool cascade);

wire::Table get_table(Call& call, const std::string& database, const std::string& name);
/// Leaves out those that do not exist or that the caller may not see.
std::vector<wire::Table> get_tables(Call& call, const std::string& database, const std::vector<std::string>& names);
/// `type` is a table's type, its parameter table_type, or empty.
std::vector<std::string> list_tables(Call& call, const std::string& database, std::string_view pattern,
                                     std::string_view type);
void create_table(Call& call, const wire::Table& table);
/// A commit, or a rename.
void alter_table(Call& call, const std::string& database, const std::string& name, const wire::Table& table);
void drop_table(Call& call, const std::string& database, const std::string& name);

wire::LockReply request_lock(Call& call, const wire::LockRequest& request);
wire::LockReply check_lock(Call& call, std::int64_t id);
wire::LocksReply show_locks(Call& call, const wire::LocksRequest& request);

/// Hive's patterns: alternatives between bars, in any case, with * for any text.
bool matches(std::string_view pattern, std::string_view name);

}  // namespace nilas::api::hive
