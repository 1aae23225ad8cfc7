#include "maintenance/sweep/strays.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

constexpr std::size_t most_strays_per_run = 10'000;

/// What is left of a file's own name on a file system that ignores case or normalizes Unicode.
std::string likeness(std::string_view path) {
  std::string name = to_lower(path.substr(path.rfind('/') + 1));
  std::erase_if(name, [](char byte) { return static_cast<unsigned char>(byte) > 0x7F; });
  return name;
}

/// Such a file system lists a file under another spelling than that of its row.
void drop_lookalikes(const Job& job, std::vector<storage::ListedObject>& strays) {
  std::unordered_set<std::string> unlike;
  for (const storage::ListedObject& file : strays) unlike.insert(likeness(file.path));
  catalog::each_object(job.catalog, job.table, "",
                       [&](const catalog::ObjectState& row) { unlike.erase(likeness(row.path)); });
  std::erase_if(strays, [&](const storage::ListedObject& file) { return !unlike.contains(likeness(file.path)); });
}

std::vector<storage::ListedObject> find_strays(const Job& job, Proof& proof, std::int64_t wait_ms, Tally& tally) {
  const std::int64_t now = now_ms();
  std::vector<storage::ListedObject> strays;
  job.catalog.objects.walk(job.table.folder(), [&](storage::ListedObject file) {
    check_not_stopped(job);
    if (proof.reaches(file.path) || catalog::has_object_row(job.catalog, job.table, file.path)) return;
    if (const std::int64_t until_ms = time_after(file.stored_ms, wait_ms); until_ms > now) {
      tally.pending.add(file.size);
      tally.come_back_at(until_ms);
    } else if (strays.size() < most_strays_per_run) {
      strays.push_back(std::move(file));
    } else {
      tally.come_back_at(now + hour_ms);
    }
  });
  if (!strays.empty()) drop_lookalikes(job, strays);
  return strays;
}

}  // namespace

void collect_strays(const Job& job, Proof& proof, const Waits& waits, Tally& tally) {
  invariant(proof.roots() != Roots::metadata_log);
  std::vector<storage::ListedObject> strays =
      find_strays(job, proof, std::max(time_after(waits.upload_ms, waits.marked_ms), abandoned_write_ms), tally);
  if (strays.empty()) return;
  if (!job.dry_run) {
    proof.write([&](sql::Session& session) {
      std::erase_if(strays, [&](const storage::ListedObject& file) {
        return proof.reaches(file.path) || !catalog::condemn_stray(session, job.table, file);
      });
    });
    std::vector<std::string> condemned;
    condemned.reserve(strays.size());
    for (const storage::ListedObject& file : strays) condemned.push_back(file.path);
    catalog::remove_objects(job.catalog, job.table, condemned);
  }
  for (const storage::ListedObject& file : strays) tally.freed.add(file.size);
}

}  // namespace nilas::maintenance
