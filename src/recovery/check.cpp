#include "recovery/check.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "recovery/inventory.h"

namespace nilas::recovery {
namespace {

std::vector<Finding> check_catalog_store(catalog::Catalog& catalog) {
  std::vector<std::string> faults;
  try {
    faults = catalog.store.find_damage();
  } catch (const Error& error) {
    faults.emplace_back(error.what());
  }
  std::vector<Finding> damage;
  damage.reserve(faults.size());
  for (const std::string& fault : faults) damage.push_back({"", "catalog.db is damaged: " + fault});
  return damage;
}

/// Clean-up may take the files of metadata that is no longer current, so a fault counts only if a fresh look finds it
/// again.
std::optional<std::string> broken_reference(catalog::Catalog& catalog, const std::string& id) {
  for (std::string seen;;) {
    const std::optional<catalog::Entry> entry = catalog::find_entry_by_id(catalog, id);
    try {
      if (entry && entry->state != catalog::EntryState::condemned) check_references(catalog, *entry);
      return std::nullopt;
    } catch (const Error& error) {
      if (seen == error.what()) return seen;
      seen = error.what();
    }
  }
}

}  // namespace

CheckStep check_from(catalog::Catalog& catalog, std::string_view place, std::int64_t duration_ms) {
  CheckStep step;
  if (place.empty()) {
    step.damage = check_catalog_store(catalog);
    // Its rows cannot be trusted to say what else is damaged.
    if (!step.damage.empty()) return step;
    step.total_bytes = total_bytes(catalog);
  }
  const std::string decoded = percent_decode(place);
  const std::string first_id = decoded.substr(0, decoded.find('/'));
  const std::string first_path = decoded.substr(std::min(decoded.size(), first_id.size() + 1));
  const std::int64_t until_ms = now_ms() + duration_ms;

  each_entry(catalog, first_id, [&](const catalog::Entry& entry) {
    const auto report = [&](std::optional<std::string> problem) {
      Finding found{entry.name.spelled(), std::move(problem).value_or("")};
      if (!found.problem.empty() && !std::ranges::contains(step.damage, found)) step.damage.push_back(std::move(found));
    };
    const auto check_file = [&](const std::string& path, const storage::Content& content) {
      if (step.files > 0 && now_ms() >= until_ms) {
        step.next = percent_encode(entry.id + '/' + path);
        return false;
      }
      std::optional<std::string> problem = read_verified(catalog.objects, entry.key(path), content);
      if (problem && still_has(catalog, entry, path, content)) report(std::move(problem));
      ++step.files;
      step.bytes += content.size;
      return true;
    };
    if (!each_file(catalog, entry, entry.id == first_id ? first_path : "", check_file)) return false;
    report(broken_reference(catalog, entry.id));
    if (entry.state != catalog::EntryState::loose) ++step.tables;
    return true;
  });
  return step;
}

json::object step_json(const CheckStep& step) {
  json::object fields{
      {"tables", step.tables}, {"files", step.files}, {"bytes", step.bytes}, {"damage", findings_json(step.damage)}};
  if (step.total_bytes) fields["totalBytes"] = *step.total_bytes;
  if (step.next) fields["next"] = *step.next;
  return fields;
}

}  // namespace nilas::recovery
