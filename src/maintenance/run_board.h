#pragma once

#include "base/ids.h"
#include "maintenance/history.h"

namespace nilas::maintenance {

/// The runs that are queued or under way on all the servers of a shared store. Each is its server's for as long as that
/// keeps renewing it. This only spares work: a server that has lost a run can still do no harm, since every commit and
/// every step towards freeing a file is conditional. With a store that is not shared, it is always empty and every
/// claim succeeds. A call with a session is a step of the caller's transaction. Thread-safe.
class RunBoard {
 public:
  explicit RunBoard(catalog::Catalog& catalog) : catalog_(catalog), is_shared_(catalog.store.is_shared()) {}

  void post(sql::Session& session, const Run& queued) const;
  /// False while another server has a run on the table, or has taken this one over.
  [[nodiscard]] bool claim(sql::Session& session, const Run& run) const;
  /// False when the run is no longer this server's.
  [[nodiscard]] bool remove(sql::Session& session, const Run& run) const;

  /// Gives the ids of those that are no longer this server's.
  [[nodiscard]] std::vector<std::string> renew(std::span<const Run> runs) const;
  /// Makes the jobs of silent servers due again, and gives, as this server's to queue, those that were asked for.
  [[nodiscard]] std::vector<Run> take_over() const;
  /// Lets the others take this server's at once.
  void leave() const;
  [[nodiscard]] std::optional<Run> find(std::string_view id) const;
  [[nodiscard]] std::vector<Run> of_other_servers() const;

 private:
  catalog::Catalog& catalog_;
  bool is_shared_;
  std::string server_ = random_uuid();
};

}  // namespace nilas::maintenance
