#include "api/hive/call.h"
#include "base/text.h"
#include "catalog/warehouse/hive_locks.h"

namespace nilas::api::hive {
namespace {

constexpr std::int32_t acquired = 1;
constexpr std::int32_t waiting = 2;
constexpr std::int32_t exclusive = 3;
/// A client that is told to wait asks again only after a long pause.
constexpr std::int64_t lock_wait_ms = 2 * second_ms;

}  // namespace

wire::LockReply request_lock(Call& call, const wire::LockRequest& request) {
  if (request.parts.size() != 1 || request.parts.front().table.empty()) refuse("A lock must be for one table");
  const wire::LockPart& part = request.parts.front();
  const std::optional<catalog::Entry> table = call.find_table(part.database, part.table);
  const access::Resource resource = table ? table->resource() : call.database(part.database).resource();
  const access::Privileges held = call.caller.held(resource);
  if (held.without(access::reader).empty())
    call.require({table ? access::Privilege::update : access::Privilege::create_table}, resource);

  StringMap details{{"database", to_lower(part.database)},
                    {"table", to_lower(part.table)},
                    {"user", request.user},
                    {"host", request.host},
                    {"agent", request.agent}};
  for (auto& [name, value] : details) value = printable(value.substr(0, limits::name_bytes));
  return check_lock(call, catalog::request_hive_lock(
                              call.catalog, table ? table->id : details["database"] + '.' + details["table"], details));
}

wire::LockReply check_lock(Call& call, std::int64_t id) {
  wire::LockReply reply;
  reply.id = id;
  reply.state = catalog::await_hive_lock(call.catalog, id, lock_wait_ms) ? acquired : waiting;
  return reply;
}

wire::LocksReply show_locks(Call& call, const wire::LocksRequest& request) {
  const auto fits = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || equals_ignoring_case(wanted, name);
  };
  wire::LocksReply reply;
  for (auto& [id, details, is_acquired] : catalog::list_hive_locks(call.catalog)) {
    if (!fits(request.database, details["database"]) || !fits(request.table, details["table"])) continue;
    wire::ShownLock& lock = reply.locks.emplace_back();
    std::tie(lock.id, lock.state, lock.type) = std::tuple(id, is_acquired ? acquired : waiting, exclusive);
    std::tie(lock.database, lock.table, lock.user, lock.host, lock.agent) =
        std::tie(details["database"], details["table"], details["user"], details["host"], details["agent"]);
  }
  return reply;
}

}  // namespace nilas::api::hive
