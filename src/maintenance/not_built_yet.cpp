// Stands in for the jobs that are declared and not written yet. Delete each part, and then the file, as they arrive.
#include "base/error.h"
#include "maintenance/worker/rewrite.h"

namespace nilas::maintenance {

#ifndef NILAS_HAS_WORKER
Worker::Worker(WorkerSettings settings) : settings_(std::move(settings)) {}
std::vector<RewrittenGroup> Worker::rewrite(const Job&, const catalog::Loaded&, std::span<const FileGroup>,
                                            const RewriteOptions&) const {
  fail(ErrorKind::unsupported, "The worker is not built yet");
}
std::vector<std::vector<iceberg::ContentFile>> Worker::carry_over(const Job&, const catalog::Loaded&,
                                                                  std::span<const LateDeletes>) const {
  return {};
}
std::optional<std::string> why_not_rewritable(const iceberg::TableMetadata&) {
  return "The worker is not built yet.";
}
std::optional<std::string> why_not_rewritable(const catalog::Entry&, const iceberg::ContentFile&) {
  return std::nullopt;
}
#endif

}  // namespace nilas::maintenance
