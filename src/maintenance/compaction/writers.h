#pragma once

#include "iceberg/table_metadata.h"
#include "iceberg/update.h"

/// What a table's snapshots say of its writers, and so of what a compaction could spoil for them.
namespace nilas::maintenance {

/// What a client's commit means to a compaction that is ready.
enum class CommitKind : std::uint8_t {
  /// It adds no data to the main branch, or is a rollback, a cherry-pick or a rewrite.
  other,
  /// Adds files whatever the table holds, so that no compaction can fail it.
  blind,
  /// The same, by a writer that takes the reply's current snapshot for its own.
  blind_reading_reply,
  /// An UPDATE, DELETE or MERGE, which fails if the files that it read are replaced first.
  row_level,
};

CommitKind classify_commit(std::span<const iceberg::TableUpdate> updates);

/// Whether any of the latest snapshots came from a row-level statement, so that more are likely.
bool has_row_level_writers(const iceberg::TableMetadata& table);

/// Why any commit to the main branch would now spoil a write-audit-publish that is under way, as a sentence.
std::optional<std::string> pending_publication(const iceberg::TableMetadata& table, std::int64_t now_ms);

}  // namespace nilas::maintenance
