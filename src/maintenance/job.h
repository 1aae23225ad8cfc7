#pragma once

#include <stop_token>

#include "maintenance/settings.h"

namespace nilas::maintenance {

/// One run of one kind of maintenance on one table. No two run on a table at once in a process, but writers and other
/// servers go on. A job fails by throwing, with a message for the table's owner.
struct Job {
  catalog::Catalog& catalog;
  /// Live when the run began.
  catalog::Entry table;
  TableSettings settings;
  BucketSettings bucket;
  /// Somebody asked for it and is waiting: thresholds and quiet spells do not apply. Safety margins still do.
  bool requested = false;
  /// Works out and reports what it would do, and changes nothing.
  bool dry_run = false;
  /// Set when the server stops. The job should end soon, in any way that a crash would leave safe.
  std::stop_token stop;
  /// Says what the job is doing, and how much of that is done.
  std::function<void(std::string_view step, std::int64_t done, std::int64_t total)> progress =
      [](std::string_view, std::int64_t, std::int64_t) {};
};

struct Outcome {
  /// Whether it changed anything, or would have.
  bool changed = false;
  /// A sentence on what it did, or why there was nothing to do.
  std::string summary;
  /// What it left alone and why, a sentence each.
  std::vector<std::string> notes;
  /// Figures for scripts, by camelCase name.
  std::map<std::string, std::int64_t> counts;
  /// When there will be more to do even if the table stays as it is.
  std::optional<std::int64_t> again_at_ms;
};

}  // namespace nilas::maintenance
