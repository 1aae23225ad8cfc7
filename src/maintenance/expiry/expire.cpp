#include "maintenance/expiry/expire.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "maintenance/expiry/removal.h"
#include "maintenance/expiry/retention.h"
#include "maintenance/expiry/unused_definitions.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

/// Left to itself, expiry gives a table that was idle for long this much time to undo its latest change.
constexpr std::int64_t undo_ms = day_ms;

/// Left to itself, expiry lets snapshots be this overdue, so that it does not answer each commit with one of its own.
std::int64_t slack_ms(const Retention& retention) {
  return std::min(retention.max_snapshot_age_ms / 20, hour_ms);
}

class Expiry {
 public:
  explicit Expiry(const Job& job) : job_(job) {}

  Removal plan(const iceberg::TableMetadata& table) {
    outcome_ = {.counts = {{"expiredSnapshots", 0},
                           {"keptSnapshots", std::ssize(table.snapshots)},
                           {"removedRefs", 0},
                           {"removedSchemas", 0},
                           {"removedSpecs", 0}}};
    if (!gc_enabled(table)) {
      outcome_.summary = "Expired nothing: the table property gc.enabled is false.";
      return {};
    }
    outcome_.summary = "No snapshot is due to expire.";
    Retention retention = retention_of(table.properties, job_.settings);
    retention.superseded_ms = job_.requested ? 0 : undo_ms;
    const std::int64_t now = now_ms();
    ExpiryPlan expiry = plan_expiry(table, retention, now, marks_);
    const bool waits = !job_.requested && time_after(expiry.first_due_ms, slack_ms(retention)) > now;
    const std::int64_t again_ms = time_after(waits ? expiry.first_due_ms : expiry.next_due_ms, slack_ms(retention));
    if (again_ms != forever_ms) outcome_.again_at_ms = again_ms;
    outcome_.notes = std::move(expiry.notes);
    return waits ? Removal{} : removal_of(expiry, find_unused(table, expiry, now));
  }

  Outcome outcome() && { return std::move(outcome_); }

 private:
  /// A manifest list that cannot be read must not stop expiry, which may be what rids the table of it.
  UnusedDefinitions find_unused(const iceberg::TableMetadata& table, const ExpiryPlan& expiry, std::int64_t now) {
    try {
      return unused_definitions(
          table, expiry.snapshot_ids, now - job_.bucket.unreferenced_ms,
          [&](const auto& snapshot) -> const ManifestNeeds& { return needs_of(snapshot, table); });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::invalid && error.kind() != ErrorKind::corrupt) throw;
      outcome_.notes.push_back(fmt::format("Every schema and partition spec stays. {}", error.what()));
      return {};
    }
  }

  const ManifestNeeds& needs_of(const iceberg::SnapshotPtr& snapshot, const iceberg::TableMetadata& table) {
    if (const auto known = needs_.find(snapshot); known != needs_.end()) return known->second;
    job_.progress("Reading manifest lists", std::min(std::ssize(needs_), std::ssize(table.snapshots)),
                  std::ssize(table.snapshots));
    ManifestNeeds needs;
    for (const iceberg::ManifestFile& manifest : manifests_of(job_, *snapshot)) {
      needs.spec_ids.insert(manifest.spec_id);
      needs.has_deletes |= manifest.content == iceberg::ManifestContent::deletes;
    }
    return needs_[snapshot] = std::move(needs);
  }

  Removal removal_of(const ExpiryPlan& expiry, const UnusedDefinitions& unused) {
    Removal removal;
    std::vector<std::string> parts;
    const auto add = [&](const auto& ids, iceberg::TableUpdate update, const char* count, std::string_view noun) {
      if (ids.empty()) return;
      removal.updates.push_back(std::move(update));
      outcome_.counts[count] = std::ssize(ids);
      parts.push_back(counted(std::ssize(ids), noun));
    };
    for (const std::string& name : expiry.refs) {
      removal.updates.emplace_back(iceberg::RemoveSnapshotRef{name});
      parts.push_back(fmt::format("the ref '{}'", printable(name)));
    }
    add(expiry.snapshot_ids, iceberg::RemoveSnapshots{expiry.snapshot_ids}, "expiredSnapshots", "snapshot");
    add(unused.spec_ids, iceberg::RemovePartitionSpecs{unused.spec_ids}, "removedSpecs", "partition spec");
    add(unused.schema_ids, iceberg::RemoveSchemas{unused.schema_ids}, "removedSchemas", "schema");
    if (removal.empty()) return removal;
    outcome_.changed = true;
    outcome_.counts["removedRefs"] = std::ssize(expiry.refs);
    const std::int64_t kept = outcome_.counts["keptSnapshots"] -= std::ssize(expiry.snapshot_ids);
    removal.detail = outcome_.summary = fmt::format("{} {}, leaving {}.", job_.dry_run ? "Would expire" : "Expired",
                                                    join(parts, ", "), counted(kept, "snapshot"));
    return removal;
  }

  const Job& job_;
  MarkReader marks_;
  std::unordered_map<iceberg::SnapshotPtr, ManifestNeeds> needs_;
  Outcome outcome_;
};

}  // namespace

Outcome expire_snapshots(const Job& job) {
  if (!has_table_metadata(job.table)) return {.summary = "The table has no metadata yet."};
  if (!job.requested && !job.settings.expiry) return {.summary = "Snapshot expiry is switched off."};
  Expiry expiry(job);
  commit_removal(job, "ExpireSnapshots", [&](const iceberg::TableMetadata& table) { return expiry.plan(table); });
  return std::move(expiry).outcome();
}

}  // namespace nilas::maintenance
