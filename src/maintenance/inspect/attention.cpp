#include "maintenance/inspect/attention.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"
#include "iceberg/properties.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

constexpr std::size_t most_concerns = 200;
constexpr std::size_t most_untended_tables = 1000;
constexpr std::int64_t many_small_files = 100;
constexpr std::int64_t many_snapshots = 1000;

class Survey {
 public:
  Survey(catalog::Catalog& catalog, const std::function<bool(const catalog::Entry&)>& shows)
      : catalog_(catalog), shows_(shows) {}

  /// A sweep's notes only say what it is waiting for.
  void look_at_runs() {
    const auto jobs = catalog_.store.read([](sql::Session& session) {
      return session.all(
          "SELECT failures, last_run FROM maintenance_jobs WHERE last_run <> '' AND "
          "(failures > 0 OR (job <> 'sweep' AND last_run NOT LIKE '%\"notes\":[]%')) ORDER BY failures DESC",
          {}, [](sql::Row& row) { return std::pair{row.integer(), read_run(row)}; });
    });
    for (const auto& [failures, run] : jobs) {
      const std::optional<catalog::Entry> table = shown_table(run.table_id);
      if (!table) continue;
      concerns.emplace_back(*table, run.kind, failures > 0,
                            failures > 0
                                ? fmt::format("The last {} failed: {}", counted(failures, "run"), run.outcome.summary)
                                : join(run.outcome.notes, " "));
    }
  }

  /// A table with no settings of its own has every job switched on.
  void look_at_untended_tables() {
    const std::vector<std::string> ids = catalog_.store.read([](sql::Session& session) {
      return session.all("SELECT resource FROM maintenance_settings LIMIT ?1", {std::int64_t{most_untended_tables}},
                         &sql::Row::text);
    });
    for (const std::string& id : ids) {
      const std::optional<catalog::Entry> table = shown_table(id);
      if (!table) continue;
      const TableSettings settings = table_settings(catalog_, *table);
      try {
        if (!settings.compaction || !settings.expiry) look_at(catalog::load(catalog_, *table), settings);
      } catch (const Error& error) {
        concerns.emplace_back(*table, JobKind::compaction, true, error.what());
      }
    }
  }

  std::vector<Concern> concerns;

 private:
  std::optional<catalog::Entry> shown_table(std::string_view id) {
    if (concerns.size() >= most_concerns) return std::nullopt;
    std::optional<catalog::Entry> table = catalog::find_entry_by_id(catalog_, id);
    return table && table->state == catalog::EntryState::live && has_table_metadata(*table) && shows_(*table)
               ? table
               : std::nullopt;
  }

  void look_at(const catalog::Loaded& loaded, const TableSettings& settings) {
    const iceberg::TableMetadata& table = loaded.metadata->table();
    if (!settings.expiry && std::ssize(table.snapshots) >= many_snapshots) {
      concerns.emplace_back(loaded.entry, JobKind::expiry, false,
                            fmt::format("Expiry is off, and it has {} snapshots.", table.snapshots.size()));
    }
    if (settings.compaction || table.current_snapshot() == nullptr) return;
    const StringMap summary = table.current_snapshot()->details().summary;
    const std::int64_t files = iceberg::integer_property(summary, "total-data-files", 0);
    const std::int64_t mean_bytes =
        iceberg::integer_property(summary, "total-files-size", 0) / std::max<std::int64_t>(files, 1);
    if (files < many_small_files || mean_bytes > settings.target_file_bytes / 8) return;
    concerns.emplace_back(
        loaded.entry, JobKind::compaction, false,
        fmt::format("Compaction is off, and it has {} data files of {} on average.", files, spell_bytes(mean_bytes)));
  }

  catalog::Catalog& catalog_;
  const std::function<bool(const catalog::Entry&)>& shows_;
};

}  // namespace

std::vector<Concern> find_concerns(catalog::Catalog& catalog, const std::function<bool(const catalog::Entry&)>& shows) {
  Survey survey(catalog, shows);
  survey.look_at_runs();
  survey.look_at_untended_tables();
  return std::move(survey.concerns);
}

}  // namespace nilas::maintenance
