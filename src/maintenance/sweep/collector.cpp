#include "maintenance/sweep/collector.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/wording.h"
#include "catalog/warehouse/versions.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

using catalog::ObjectRole;
using catalog::ObjectState;

/// The first transactions are small, so that they fit on a full disk and make room for the rest.
constexpr std::size_t first_batch_rows = 8;
constexpr std::size_t largest_batch_rows = 1000;
/// A table that has outgrown its budget for metadata files will soon have done so again.
constexpr std::int64_t over_budget_pause_ms = minute_ms;

enum class Step : std::uint8_t { mark, unmark, condemn, remove };

class Collector {
 public:
  Collector(const Job& job, Proof& proof, const Waits& waits, Tally& tally)
      : job_(job), proof_(proof), waits_(waits), tally_(tally) {}

  void run() {
    const bool metadata_only = proof_.roots() == Roots::metadata_log;
    const std::int64_t total = metadata_only ? 0 : catalog::count_objects(job_.catalog, job_.table);
    std::int64_t done = 0;
    std::multimap<std::int64_t, ObjectState> versions;
    catalog::each_object(job_.catalog, job_.table, metadata_only ? "metadata/" : "", [&](ObjectState& file) {
      if (done % largest_batch_rows == 0) {
        check_not_stopped(job_);
        job_.progress("Checking files", std::min(done, total), total);
      }
      ++done;
      if (is_version(file)) {
        versions.emplace(*catalog::stored_version(file.path), std::move(file));
      } else if (!metadata_only || file.role == ObjectRole::metadata) {
        consider(file);
      }
    });
    for (auto& [version, file] : versions) consider(file);
    apply_metadata_budget();
    flush();
  }

 private:
  /// A client that has kept one in mind fails once it is freed, so versions wait as long as uploads do, whatever their
  /// size, and go in order.
  [[nodiscard]] bool is_version(const ObjectState& file) const {
    return job_.table.is_in_warehouse() && catalog::stored_version(file.path);
  }

  void consider(ObjectState& file) {
    if (file.state == "condemned") {
      add(Step::remove, file);
    } else if (proof_.reaches(file.path)) {
      if (file.marked_ms) add(Step::unmark, file);
    } else if (const std::int64_t until_ms = pending_until(file); until_ms > began_ms_) {
      tally_.pending.add(file.size);
      tally_.come_back_at(until_ms);
    } else if (file.state == "claimed" || waits_.marked_ms == 0 ||
               (file.marked_ms && time_after(*file.marked_ms, waits_.marked_ms) <= began_ms_)) {
      add(Step::condemn, file);
    } else if (file.role == ObjectRole::metadata && !is_version(file)) {
      old_metadata_.push_back(std::move(file));
    } else {
      let_wait(file);
    }
  }

  /// Until when the file is its writer's.
  [[nodiscard]] std::int64_t pending_until(const ObjectState& file) const {
    if (file.state == "claimed") return file.uploaded_ms + abandoned_write_ms;
    if (is_version(file) && waits_.marked_ms != 0) return time_after(file.uploaded_ms, waits_.upload_ms);
    return file.state == "live" && file.role == ObjectRole::upload ? time_after(file.uploaded_ms, waits_.upload_ms) : 0;
  }

  void let_wait(ObjectState& file) {
    if (!file.marked_ms) {
      add(Step::mark, file);
      return;
    }
    tally_.waiting.add(file.size);
    tally_.come_back_at(time_after(*file.marked_ms, waits_.marked_ms));
  }

  void apply_metadata_budget() {
    // Of those written in one millisecond, the later has the higher number in its name.
    std::ranges::stable_sort(old_metadata_, {}, &ObjectState::uploaded_ms);
    std::int64_t bytes = 0;
    for (const ObjectState& file : old_metadata_) bytes += file.size;
    if (bytes > old_metadata_bytes) tally_.come_back_at(now_ms() + over_budget_pause_ms);
    for (ObjectState& file : old_metadata_) {
      if (bytes > old_metadata_bytes) {
        bytes -= file.size;
        add(Step::condemn, file);
      } else {
        let_wait(file);
      }
    }
  }

  void add(Step step, ObjectState& file) {
    batch_.emplace_back(step, std::move(file));
    if (batch_.size() < batch_rows_) return;
    flush();
    batch_rows_ = std::min(2 * batch_rows_, largest_batch_rows);
  }

  void flush() {
    if (batch_.empty()) return;
    std::vector<bool> taken(batch_.size(), true);
    const auto needs_no_proof = [](const auto& change) { return change.first == Step::remove; };
    if (!job_.dry_run && !std::ranges::all_of(batch_, needs_no_proof)) {
      proof_.write([&](sql::Session& session) {
        for (std::size_t i = 0; i < batch_.size(); ++i) taken[i] = take(session, batch_[i].first, batch_[i].second);
      });
    }
    std::vector<std::string> condemned;
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      const auto& [step, file] = batch_[i];
      if (!taken[i] || step == Step::unmark) continue;
      if (step == Step::mark) {
        tally_.marked.add(file.size);
        tally_.come_back_at(time_after(now_ms(), waits_.marked_ms));
      } else {
        tally_.freed.add(file.size);
        condemned.push_back(file.path);
      }
    }
    batch_.clear();
    if (!job_.dry_run) catalog::remove_objects(job_.catalog, job_.table, condemned);
  }

  bool take(sql::Session& session, Step step, const ObjectState& file) {
    if (step == Step::remove) return true;
    if (step == Step::unmark) return catalog::set_mark(session, job_.table, file, std::nullopt);
    if (proof_.reaches(file.path)) return false;
    return step == Step::mark ? catalog::set_mark(session, job_.table, file, now_ms())
                              : catalog::condemn_object(session, job_.table, file);
  }

  const Job& job_;
  Proof& proof_;
  Waits waits_;
  Tally& tally_;
  std::int64_t began_ms_ = now_ms();
  std::vector<std::pair<Step, ObjectState>> batch_;
  std::size_t batch_rows_ = first_batch_rows;
  std::vector<ObjectState> old_metadata_;
};

}  // namespace

std::string FileCount::spelled() const {
  return fmt::format("{} ({})", counted(files, "file"), spell_bytes(bytes));
}

void Tally::count_into(Outcome& outcome) const {
  for (const auto& [name, count] :
       {std::pair{"freed", freed}, {"marked", marked}, {"waiting", waiting}, {"pending", pending}}) {
    outcome.counts[name + std::string("Files")] = count.files;
    outcome.counts[name + std::string("Bytes")] = count.bytes;
  }
}

void collect(const Job& job, Proof& proof, const Waits& waits, Tally& tally) {
  Collector(job, proof, waits, tally).run();
}

}  // namespace nilas::maintenance
