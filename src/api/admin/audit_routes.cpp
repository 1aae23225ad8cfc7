#include "access/audit.h"
#include "api/admin/protocol.h"

namespace nilas::api::admin {
namespace {

constexpr std::int64_t audit_page_entries = 10'000;

access::AuditQuery requested_query(const Call& call) {
  access::AuditQuery query{.who = std::string(call.parameter("who").value_or("")),
                           .subject = std::string(call.parameter("subject").value_or("")),
                           .refused_only = call.flag("refused")};
  if (const auto since = call.parameter("since")) query.since_ms = now_ms() - parse_duration(*since, "'since'");
  query.before_id = call.count("before").value_or(query.before_id);
  query.limit = std::min(call.count("limit").value_or(query.limit), audit_page_entries);
  return query;
}

http::Response read_audit(Call& call) {
  call.caller.require_admin("read the audit log");
  const access::AuditQuery query = requested_query(call);
  const std::vector<access::AuditEntry> entries =
      call.catalog.store.read([&](sql::Session& session) { return access::read_audit(session, query); });
  json::array items;
  for (const access::AuditEntry& entry : entries) {
    items.emplace_back(json::object{{"id", entry.id},
                                    {"time", iso_time(entry.time_ms)},
                                    {"refused", entry.refused},
                                    {"who", entry.who},
                                    {"accessKeyId", entry.access_key},
                                    {"address", entry.address},
                                    {"action", entry.action},
                                    {"subject", entry.subject},
                                    {"detail", entry.detail}});
  }
  const json::value next = std::ssize(entries) == query.limit ? json::value(entries.back().id) : json::value();
  return json_response({{"entries", std::move(items)}, {"nextBefore", next}});
}

}  // namespace

std::vector<Route> audit_routes() {
  return {{"GET", "/nilas/v1/audit", "ReadAudit", read_audit}};
}

}  // namespace nilas::api::admin
