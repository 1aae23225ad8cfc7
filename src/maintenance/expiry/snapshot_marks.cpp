#include "maintenance/expiry/snapshot_marks.h"

#include "base/text.h"

namespace nilas::maintenance {
namespace {

std::optional<std::string> value_of(const StringMap& summary, std::string_view key) {
  const auto found = summary.find(key);
  return found == summary.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> writers_of(const StringMap& summary) {
  std::vector<std::string> writers;
  if (const auto job = value_of(summary, "flink.job-id")) {
    // Each sink of a job looks for its own operator.
    const auto sink = value_of(summary, "flink.operator-id");
    writers.push_back("Flink job " + printable(*job) + (sink ? " (operator " + printable(*sink) + ")" : ""));
  }
  if (const auto query = value_of(summary, "spark.sql.streaming.queryId")) {
    writers.push_back("Spark streaming query " + printable(*query));
  }
  // The rest of the key is the sink's control topic and consumer group.
  constexpr std::string_view offsets = "kafka.connect.offsets.";
  for (const auto& [key, value] : summary) {
    if (key.starts_with(offsets)) writers.push_back("Kafka Connect sink " + printable(key.substr(offsets.size())));
  }
  return writers;
}

}  // namespace

const SnapshotMarks& MarkReader::of(const iceberg::SnapshotPtr& snapshot) {
  if (const auto found = known_.find(snapshot); found != known_.end()) return found->second;
  const StringMap summary = snapshot->details().summary;
  return known_[snapshot] = {writers_of(summary), value_of(summary, "wap.id"), value_of(summary, "published-wap-id")};
}

}  // namespace nilas::maintenance
