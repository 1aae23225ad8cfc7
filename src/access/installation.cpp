#include "access/installation.h"

#include "base/encoding.h"

namespace nilas::access {
namespace {

std::string check_value(const MasterKey& master) {
  return to_hex(master.derive("check", ""));
}

}  // namespace

bool has_master_key(sql::Session& session) {
  return session.exists("SELECT 1 FROM installation");
}

bool is_master_key(sql::Session& session, const MasterKey& master) {
  return session.exists("SELECT 1 FROM installation WHERE master_key_check = ?1", {check_value(master)});
}

std::int64_t adopt_master_key(sql::Session& session, const MasterKey& master) {
  session.execute(has_master_key(session)
                      ? "UPDATE installation SET master_key_check = ?1, access_revision = access_revision + 1"
                      : "INSERT INTO installation VALUES (?1, 1, 0)",
                  {check_value(master)});
  return session.count("DELETE FROM access_keys");
}

}  // namespace nilas::access
