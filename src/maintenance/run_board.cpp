#include "maintenance/run_board.h"

#include "maintenance/agenda.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t run_lease_ms = 15 * second_ms;

}  // namespace

void RunBoard::post(sql::Session& session, const Run& queued) const {
  if (is_shared_)
    session.execute("INSERT INTO active_runs VALUES (?1, ?2, ?3, '', ?4) ON CONFLICT DO NOTHING",
                    {queued.id, server_, now_ms(), to_text(run_json(queued))});
}

bool RunBoard::claim(sql::Session& session, const Run& run) const {
  if (!is_shared_) return true;
  // A dry run changes nothing, so it need not wait for the table.
  const std::string holds = run.dry_run ? "" : run.table_id;
  if (!holds.empty() && session.exists("SELECT 1 FROM active_runs WHERE holds = ?1 AND server <> ?2", {holds, server_}))
    return false;
  if (run.requested_by.empty()) post(session, run);
  return session.count("UPDATE active_runs SET holds = ?3, seen_ms = ?4 WHERE id = ?1 AND server = ?2",
                       {run.id, server_, holds, now_ms()}) == 1;
}

bool RunBoard::remove(sql::Session& session, const Run& run) const {
  return !is_shared_ || session.count("DELETE FROM active_runs WHERE id = ?1 AND server = ?2", {run.id, server_}) == 1;
}

std::vector<std::string> RunBoard::renew(std::span<const Run> runs) const {
  std::vector<std::string> lost;
  if (!is_shared_ || runs.empty()) return lost;
  catalog_.store.write([&](sql::Session& session) {
    lost.clear();
    for (const Run& run : runs) {
      session.execute("UPDATE active_runs SET seen_ms = ?3, run = ?4 WHERE id = ?1 AND server = ?2",
                      {run.id, server_, now_ms(), to_text(run_json(run))}, [&](std::int64_t rows) {
                        if (rows == 0) lost.push_back(run.id);
                      });
    }
    session.settle();
  });
  return lost;
}

std::vector<Run> RunBoard::take_over() const {
  const auto any_silent = [](sql::Session& session) {
    return session.exists("SELECT 1 FROM active_runs WHERE seen_ms < ?1", {now_ms() - run_lease_ms});
  };
  std::vector<Run> adopted;
  if (!is_shared_ || !catalog_.store.read(any_silent)) return adopted;
  catalog_.store.write([&](sql::Session& session) {
    adopted.clear();
    for (const Run& run :
         session.all("DELETE FROM active_runs WHERE seen_ms < ?1 RETURNING run", {now_ms() - run_lease_ms}, read_run)) {
      if (run.requested_by.empty()) {
        reschedule_job(session, {run.table_id, run.kind});
      } else {
        post(session, adopted.emplace_back(run.id, run.table_id, run.kind, run.requested_by, run.dry_run));
      }
    }
  });
  return adopted;
}

void RunBoard::leave() const {
  if (is_shared_)
    catalog_.store.write([&](sql::Session& session) {
      session.execute("UPDATE active_runs SET seen_ms = 0 WHERE server = ?1", {server_});
    });
}

std::optional<Run> RunBoard::find(std::string_view id) const {
  return catalog_.store.read(
      [&](sql::Session& session) { return session.one("SELECT run FROM active_runs WHERE id = ?1", {id}, read_run); });
}

std::vector<Run> RunBoard::of_other_servers() const {
  if (!is_shared_) return {};
  return catalog_.store.read([&](sql::Session& session) {
    return session.all("SELECT run FROM active_runs WHERE server <> ?1", {server_}, read_run);
  });
}

}  // namespace nilas::maintenance
