#include "maintenance/compaction/summary.h"

#include <array>

#include "iceberg/properties.h"

namespace nilas::maintenance {
namespace {

constexpr auto totals = std::to_array<const char*>(
    {"data-files", "delete-files", "records", "files-size", "position-deletes", "equality-deletes"});

/// A client's counts are not trusted to add up within 64 bits.
void add_to(std::int64_t& sum, std::int64_t amount) {
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + static_cast<std::uint64_t>(amount));
}

}  // namespace

void SummaryBuilder::count(const iceberg::ContentFile& file, bool added) {
  const auto note = [&](const std::string& name, std::int64_t amount) {
    const char* removal = name == "data-files" || name == "records" ? "deleted-" : "removed-";
    add_to(counts_[(added ? "added-" : removal) + name], amount);
    add_to(changes_to_totals_[name], added ? amount : -std::max(amount, -INT64_MAX));
  };
  note("files-size", file.content_size_bytes.value_or(file.size_bytes));
  if (file.content == iceberg::FileContent::data) {
    note("data-files", 1);
    note("records", file.record_count);
    return;
  }
  const std::string kind = file.content == iceberg::FileContent::equality_deletes ? "equality" : "position";
  note("delete-files", 1);
  note(file.is_deletion_vector() ? "dvs" : kind + "-delete-files", 1);
  note(kind + "-deletes", file.record_count);
}

StringMap SummaryBuilder::finish(const StringMap& parent) const {
  StringMap summary{{"operation", "replace"}, {"engine-name", "nilas"}};
  for (const auto& [name, count] : counts_) summary[name] = std::to_string(count);
  for (const std::string name : totals) {
    std::int64_t total = iceberg::integer_property(parent, "total-" + name, -1);
    if (total < 0) continue;
    if (const auto change = changes_to_totals_.find(name); change != changes_to_totals_.end())
      add_to(total, change->second);
    if (total >= 0) summary["total-" + name] = std::to_string(total);
  }
  return summary;
}

}  // namespace nilas::maintenance
