#pragma once

#include "base/json.h"
#include "iceberg/manifest/manifest_entry.h"

namespace nilas::maintenance {

/// Adds up a `replace` snapshot's summary, under the names that the spec gives.
class SummaryBuilder {
 public:
  void add(const iceberg::ContentFile& file) { count(file, true); }
  void remove(const iceberg::ContentFile& file) { count(file, false); }
  void set(const std::string& name, std::int64_t value) { counts_[name] = value; }

  /// A total is given only if the parent has it.
  [[nodiscard]] StringMap finish(const StringMap& parent) const;

 private:
  void count(const iceberg::ContentFile& file, bool added);

  std::map<std::string, std::int64_t> counts_;
  std::map<std::string, std::int64_t> changes_to_totals_;
};

}  // namespace nilas::maintenance
