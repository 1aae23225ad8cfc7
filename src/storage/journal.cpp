#include "storage/journal.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "storage/journal_frames.h"

namespace nilas::storage {
namespace {

constexpr const char* journal_folder = ".journal";
constexpr std::chrono::seconds settling_interval{60};
constexpr std::chrono::seconds pause_after_failure{1};

std::string key_text(const ObjectKey& key) {
  return key.folder + '/' + key.path;
}

}  // namespace

void Journal::Half::start(std::uint64_t next_epoch) {
  epoch = next_epoch;
  end = frames::page_bytes;
  checksum = frames::header(epoch);
  keys.clear();
}

void Journal::Job::finish_preparing() {
  if (prepare != nullptr) (*prepare)();
  prepare = nullptr;
}

Journal::Half Journal::open_half(const Folder& root, std::uint64_t number) {
  invariant(root.make_folder(journal_folder));
  Half half{.file = root.open_to_change(fmt::format("{}/{}", journal_folder, number))};
  half.start(std::max(frames::read_epoch(half.file), number));
  half.has_frames = half.file.size() > frames::page_bytes;
  return half;
}

Journal::Journal(const Folder& root, std::int64_t half_bytes, Redo redo)
    : root_(root), half_bytes_(half_bytes), redo_(std::move(redo)), halves_{open_half(root, 0), open_half(root, 1)} {
  root_.sync(journal_folder);
  root_.sync();
  if (other_->epoch < active_->epoch) std::swap(active_, other_);
  doubtful_ = active_->has_frames || other_->has_frames;
  settle();
}

bool Journal::record(const Change& change, const std::function<void()>& make, const std::function<void()>& prepare) {
  Job job{.change = &change, .prepare = &prepare};
  if (appends_.is_busy()) job.finish_preparing();
  appends_.submit(job, [this](std::span<Job* const> batch) { append(batch); });
  const auto finish = [this](Half* half) {
    const std::scoped_lock lock(mutex_);
    if (--half->unfinished == 0 && (sealed_ || doubtful_)) changed_.notify_all();
  };
  const std::unique_ptr<Half, decltype(finish)> unfinished(job.half, finish);
  try {
    if (job.failure) std::rethrow_exception(job.failure);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::disk_full) throw;
  }
  job.finish_preparing();
  if (job.half == nullptr || job.failure) return false;
  make();
  return true;
}

void Journal::append(std::span<Job* const> batch) {
  std::vector<const Change*> changes;
  changes.reserve(batch.size());
  for (const Job* job : batch) changes.push_back(job->change);
  std::string frame = frames::encode(changes);
  Half* half = find_room(batch, std::ssize(frame));
  if (half == nullptr) return;
  try {
    std::string checksum = frames::sign(frame, half->checksum);
    half->file.write(half->end, frame);
    if (std::ranges::any_of(batch, &Job::prepare)) half->file.start_sync(half->end, std::ssize(frame));
    for (Job* job : batch) job->finish_preparing();
    half->file.sync_contents();
    // After a failure the next frame takes this one's place, and so leaves no hole.
    half->end += std::ssize(frame);
    half->checksum = std::move(checksum);
  } catch (const std::exception&) {
    for (Job* job : batch) job->failure = std::current_exception();
  }
}

Journal::Half* Journal::find_room(std::span<Job* const> batch, std::int64_t frame_bytes) {
  const std::scoped_lock lock(mutex_);
  if (doubtful_) return nullptr;
  if (active_->end + frame_bytes > half_bytes_ && !active_->keys.empty()) {
    if (sealed_) return nullptr;
    seal();
  }
  active_->has_frames = true;
  for (Job* job : batch) {
    job->half = active_;
    active_->keys.insert(key_text(job->change->key));
    ++active_->unfinished;
  }
  return active_;
}

bool Journal::holds(const ObjectKey& key) {
  const std::string text = key_text(key);
  const std::scoped_lock lock(mutex_);
  return active_->keys.contains(text) || other_->keys.contains(text);
}

bool Journal::holds_any_in(const std::string& folder) {
  const std::string prefix = folder + '/';
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(halves_, [&](const Half& half) {
    const auto first = half.keys.lower_bound(prefix);
    return first != half.keys.end() && first->starts_with(prefix);
  });
}

void Journal::seal() {
  std::swap(active_, other_);
  sealed_ = true;
  changed_.notify_all();
}

void Journal::settle() {
  const std::scoped_lock retiring(retiring_);
  // Each half once, the older first.
  for (std::size_t round = 0; round < halves_.size(); ++round) {
    {
      const std::scoped_lock lock(mutex_);
      if (!active_->has_frames && !other_->has_frames && !sealed_) return;
      if (!sealed_) seal();
    }
    retire(true);
  }
}

void Journal::retire_full_half() {
  const std::scoped_lock retiring(retiring_);
  retire(false);
}

void Journal::retire(bool erase) {
  std::unique_lock lock(mutex_);
  if (!sealed_) return;
  changed_.wait(lock, [&] { return other_->unfinished == 0 && (!doubtful_ || active_->unfinished == 0); });
  Half& half = *other_;
  const bool doubtful = doubtful_;
  const std::uint64_t epoch = active_->epoch + 1;
  lock.unlock();
  try {
    if (doubtful) redo_all();
    if (doubtful || !half.keys.empty()) root_.sync_file_system();
    half.file.write(0, frames::header(epoch));
    half.file.sync_contents();
    if (erase) half.file.truncate(frames::page_bytes);
  } catch (const Error&) {
    lock.lock();
    doubtful_ = true;
    throw;
  }
  lock.lock();
  half.start(epoch);
  half.has_frames = half.has_frames && !erase;
  sealed_ = doubtful_ = false;
}

void Journal::redo_all() {
  const std::array files{other_->file.read_all(), active_->file.read_all()};
  std::map<std::string, Change> last;
  const auto keep = [&](Change change) {
    const std::string text = key_text(change.key);
    last.insert_or_assign(text, std::move(change));
  };
  frames::decode(files[0], other_->epoch, keep);
  frames::decode(files[1], active_->epoch, keep);
  for (const auto& [text, change] : last) redo_(change);
  // The sync that failed may have been that of this header.
  active_->file.write(0, frames::header(active_->epoch));
}

void Journal::keep_up(const std::stop_token& stop) {
  for (bool stopping = false; !stopping;) {
    std::unique_lock lock(mutex_);
    const bool is_full = changed_.wait_for(lock, stop, settling_interval, [&] { return sealed_; });
    lock.unlock();
    stopping = stop.stop_requested();
    try {
      is_full && !stopping ? retire_full_half() : settle();
    } catch (const Error& error) {
      log::at(log::Level::error, "Small files are safe in the journal, but cannot leave it yet. {}", error.what());
      lock.lock();
      changed_.wait_for(lock, stop, pause_after_failure, [] { return false; });
    }
  }
}

}  // namespace nilas::storage
