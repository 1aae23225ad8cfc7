#include "storage/leases.h"

#include "base/clock.h"

namespace nilas::storage {

void put_lease(sql::Session& session, std::string_view name, std::string_view holder, std::int64_t lasts_ms) {
  session.execute(
      "INSERT INTO leases VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET holder = ?2, expires_ms = ?3",
      {name, holder, now_ms() + lasts_ms});
}

std::optional<std::string> lease_holder(sql::Session& session, std::string_view name) {
  return session.one("SELECT holder FROM leases WHERE name = ?1 AND expires_ms > ?2", {name, now_ms()},
                     &sql::Row::text);
}

void forget_lapsed_leases(sql::Session& session) {
  session.execute("DELETE FROM leases WHERE expires_ms <= ?1", {now_ms()});
}

}  // namespace nilas::storage
