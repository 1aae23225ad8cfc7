#include "access/audit.h"

#include "access/caller.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::access {
namespace {

std::string field(std::string_view text) {
  return printable(text.substr(0, limits::audit_field_bytes));
}

}  // namespace

AuditEntry local_change(std::string action, std::string subject, std::string detail) {
  return {.who = Caller::server().user_name,
          .address = "local",
          .action = std::move(action),
          .subject = std::move(subject),
          .detail = std::move(detail)};
}

void append_audit(sql::Session& session, const AuditEntry& entry) {
  const std::int64_t refused = entry.refused ? 1 : 0;
  session.execute(
      "INSERT INTO audit VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM audit), ?1, ?2, (SELECT COALESCE(MAX(sequence), "
      "0) + 1 FROM audit WHERE refused = ?2), ?3, ?4, ?5, ?6, ?7, ?8)",
      {now_ms(), refused, entry.who, entry.access_key, entry.address, entry.action, field(entry.subject),
       field(entry.detail)});
  session.execute(
      "DELETE FROM audit WHERE refused = ?1 AND sequence = (SELECT MAX(sequence) FROM audit WHERE refused = ?1) - ?2",
      {refused, limits::audit_entries_per_kind});
}

std::vector<AuditEntry> read_audit(sql::Session& session, const AuditQuery& query) {
  return session.all(
      "SELECT id, time_ms, refused, who, access_key, address, action, subject, detail FROM audit "
      "WHERE id < ?1 AND time_ms >= ?2 AND refused + 0 >= ?3 AND (who = ?4 OR ?4 = '') "
      "AND substr(subject, 1, length(?5)) = ?5 ORDER BY id DESC LIMIT ?6",
      {query.before_id, query.since_ms, std::int64_t{query.refused_only}, query.who, query.subject, query.limit},
      [](sql::Row& row) {
        return AuditEntry{row.integer(), row.integer(), row.integer() != 0, row.text(), row.text(),
                          row.text(),    row.text(),    row.text(),         row.text()};
      });
}

}  // namespace nilas::access
