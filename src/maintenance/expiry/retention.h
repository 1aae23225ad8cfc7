#pragma once

#include "base/clock.h"
#include "iceberg/table_metadata.h"
#include "maintenance/expiry/deadline.h"
#include "maintenance/expiry/snapshot_marks.h"
#include "maintenance/settings.h"

/// Which snapshots and refs a table keeps. No I/O.
namespace nilas::maintenance {

/// The table property that sets `Retention::writer_silence_ms`.
inline constexpr std::string_view writer_silence_property = "nilas.expire.writer-silence-ms";

/// What applies wherever a branch or tag has no setting of its own.
struct Retention {
  std::int64_t min_snapshots = 1;
  std::int64_t max_snapshot_age_ms = forever_ms;
  std::int64_t max_ref_age_ms = forever_ms;
  /// How long after its last commit a streaming writer is expected back.
  std::int64_t writer_silence_ms = 7 * day_ms;
  /// The least time that a staged snapshot has to be published.
  std::int64_t staged_ms = 7 * day_ms;
  /// How long an old snapshot stays after it was last a branch's head, unless the branch's snapshots live less long.
  std::int64_t superseded_ms = 0;
};

/// The `history.expire.*` properties come before the settings. One that is out of range is passed over.
Retention retention_of(const StringMap& properties, const TableSettings& settings);

struct ExpiryPlan {
  /// In the table's order.
  std::vector<std::int64_t> snapshot_ids;
  std::vector<std::string> refs;
  /// The first moment at which anything was or will be due to go, and the first that is still to come.
  std::int64_t first_due_ms = forever_ms;
  std::int64_t next_due_ms = forever_ms;
  std::vector<std::string> notes;
};

ExpiryPlan plan_expiry(const iceberg::TableMetadata& table, const Retention& retention, std::int64_t now_ms,
                       MarkReader& marks);

/// Every snapshot that no branch or tag points at, whoever may want it; the notes say who does.
ExpiryPlan plan_to_drop_history(const iceberg::TableMetadata& table, MarkReader& marks);

}  // namespace nilas::maintenance
