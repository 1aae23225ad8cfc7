#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/sql.h"

namespace nilas::access {

/// A change that was made, or a request that was refused access.
struct AuditEntry {
  std::int64_t id = 0;
  std::int64_t time_ms = 0;
  bool refused = false;
  /// Empty when the request did not prove who sent it.
  std::string who;
  std::string access_key;
  std::string address;
  std::string action;
  std::string subject;
  std::string detail;
};

/// For a change that is made on the data directory, and not through a request.
AuditEntry local_change(std::string action, std::string subject, std::string detail);

/// Adds an entry, timed now, and drops the oldest of its kind past the limit. Long fields are cut.
void append_audit(sql::Session& session, const AuditEntry& entry);

struct AuditQuery {
  /// Each narrows the result when it is not empty. A subject matches by its start.
  std::string who;
  std::string subject;
  bool refused_only = false;
  std::int64_t since_ms = 0;
  std::int64_t before_id = INT64_MAX;
  std::int64_t limit = 100;
};

/// Newest first.
std::vector<AuditEntry> read_audit(sql::Session& session, const AuditQuery& query);

}  // namespace nilas::access
