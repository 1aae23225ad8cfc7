#include "catalog/changes.h"

namespace nilas::catalog {

void note_change(sql::Session& session, std::string_view table_id) {
  session.execute("INSERT INTO changed_tables VALUES (?1) ON CONFLICT DO NOTHING", {table_id});
}

void forget_maintenance(sql::Session& session, std::string_view resource_id) {
  session.execute("DELETE FROM maintenance_settings WHERE resource = ?1", {resource_id});
  session.execute("DELETE FROM maintenance_jobs WHERE entry = ?1", {resource_id});
  session.execute("DELETE FROM maintenance_runs WHERE entry = ?1", {resource_id});
}

}  // namespace nilas::catalog
