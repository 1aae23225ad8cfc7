#include "recovery/move.h"

#include <map>

#include "base/parallel.h"
#include "catalog/records.h"
#include "recovery/inventory.h"
#include "recovery/pairing.h"

namespace nilas::recovery {
namespace {

constexpr std::size_t moving_threads = 16;
constexpr std::size_t files_per_round = 1000;

struct MovedFile {
  std::string table;
  storage::ObjectKey key;
  storage::Content content;
};

}  // namespace

Mirrored copy_objects(catalog::Catalog& source, storage::ObjectStore& target, const Progress& progress) {
  claim_objects(source.store, target);
  const std::int64_t total = total_bytes(source);
  Mirrored result;
  std::mutex mutex;
  std::vector<MovedFile> waiting;
  const auto copy_waiting = [&] {
    for_each_parallel(waiting.size(), moving_threads, [&](std::size_t i) {
      const auto& [table, key, content] = waiting[i];
      const std::optional<std::string> problem = copy_verified(source.objects, target, key, content);
      const std::scoped_lock lock(mutex);
      if (problem) result.damage.push_back({table, *problem});
      ++result.copied_files;
      result.copied_bytes += content.size;
      progress(result.bytes += content.size, total);
    });
    waiting.clear();
  };

  each_entry(source, "", [&](const catalog::Entry& entry) {
    // A file is written once, and appears whole, so one of the right size is the right one.
    std::map<std::string, std::int64_t> sizes;
    target.walk(entry.folder(), [&](storage::ListedObject file) { sizes[std::move(file.path)] = file.size; });
    each_file(source, entry, "", [&](const std::string& path, const storage::Content& content) {
      ++result.files;
      if (const auto there = sizes.find(path); there != sizes.end() && there->second == content.size) {
        result.bytes += content.size;
      } else {
        waiting.push_back({entry.name.spelled(), entry.key(path), content});
      }
      if (waiting.size() == files_per_round) copy_waiting();
      return true;
    });
    if (catalog::has_record(entry.state)) catalog::write_record(target, entry);
    if (entry.state != catalog::EntryState::loose) ++result.tables;
    return true;
  });
  copy_waiting();
  return result;
}

}  // namespace nilas::recovery
