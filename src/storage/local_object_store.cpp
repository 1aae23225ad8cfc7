#include "storage/local_object_store.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "storage/disk_path.h"

namespace nilas::storage {
namespace {

constexpr const char* staging_folder = ".staging";
constexpr std::size_t remembered_folders = 16'384;

std::string parent_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

/// The folder itself or, if it is gone, the innermost one around it.
std::string nearest_folder(const Folder& root, std::string folder) {
  std::error_code absent;
  while (folder != "." && !std::filesystem::is_directory(root.path() + '/' + folder, absent))
    folder = parent_of(folder);
  return folder;
}

}  // namespace

class LocalObjectStore::FolderPin {
 public:
  FolderPin(LocalObjectStore& store, const std::string& folder) : store_(store) {
    const std::scoped_lock lock(store_.pins_mutex_);
    pin_ = store_.pins_.insert(folder + '/');
  }
  FolderPin(const FolderPin&) = delete;
  FolderPin& operator=(const FolderPin&) = delete;

  ~FolderPin() {
    const std::scoped_lock lock(store_.pins_mutex_);
    store_.pins_.erase(pin_);
  }

 private:
  LocalObjectStore& store_;
  std::multiset<std::string>::iterator pin_;
};

class LocalObjectStore::Staged final : public StagedObject {
 public:
  explicit Staged(LocalObjectStore& store) : store_(store), path_(store.next_staging_path()) {}
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  ~Staged() override {
    try {
      if (file_) store_.root_.remove(path_);
    } catch (const Error& error) {
      log::at(log::Level::warning, "{}; it goes at the next start", error.what());
    }
  }

  void append(std::string_view bytes) override {
    if (!file_ && small_.size() + bytes.size() <= store_.small_bytes_) {
      small_ += bytes;
      return;
    }
    if (!file_) write_file();
    small_ = std::string();
    file_->append(bytes);
  }

  void copy(Found source) {
    if (std::cmp_less_equal(source.file.size(), store_.small_bytes_)) {
      small_ = source.file.read_all();
    } else {
      store_.root_.link(source.path, path_);
      file_ = std::move(source.file);
    }
  }

  void expect_no_reader() override { expects_reader_ = false; }

  void publish(const ObjectKey& key) override {
    Journal& journal = store_.journal();
    if (!file_ && journal.record({key, small_}, [&] { move_to(key, false); }, [&] { write_file(); })) return;
    if (journal.holds(key)) journal.settle();
    file_->sync();
    if (!expects_reader_) file_->leave_cache();
    move_to(key, true);
  }

  void write_file() {
    file_ = store_.root_.create_file(path_);
    file_->append(small_);
  }

  void move_to(const ObjectKey& key, bool durably) {
    store_.place(path_, key, durably);
    file_.reset();
  }

 private:
  LocalObjectStore& store_;
  std::string path_;
  /// All the bytes, for as long as they are few.
  std::string small_;
  /// Set while there is a staging file.
  std::optional<File> file_;
  bool expects_reader_ = true;
};

LocalObjectStore::LocalObjectStore(Folder root) : root_(std::move(root)), durable_folders_(remembered_folders) {}

LocalObjectStore::LocalObjectStore(const std::string& path, JournalSettings settings)
    : LocalObjectStore(Folder::create(path)) {
  small_bytes_ = settings.object_bytes;
  root_.remove(staging_folder);
  invariant(root_.make_folder(staging_folder));
  journal_.emplace(root_, settings.half_bytes, [this](const Journal::Change& change) { redo(change); });
  if (settings.has_thread)
    journal_thread_ = std::jthread([this](const std::stop_token& stop) { journal_->keep_up(stop); });
}

std::unique_ptr<StagedObject> LocalObjectStore::stage() {
  return std::make_unique<Staged>(*this);
}

std::unique_ptr<StagedObject> LocalObjectStore::stage_copy(const ObjectKey& source) {
  std::optional<Found> found = find(source);
  if (!found) fail(ErrorKind::corrupt, "{}/{} is missing from storage", source.folder, source.path);
  auto staged = std::make_unique<Staged>(*this);
  staged->copy(std::move(*found));
  return staged;
}

std::unique_ptr<ObjectReader> LocalObjectStore::open(const ObjectKey& key) {
  std::optional<Found> found = find(key);
  return found ? std::make_unique<ReaderOf<File>>(std::move(found->file)) : nullptr;
}

std::vector<std::string> LocalObjectStore::list(const std::string& folder) {
  return root_.names(folder);
}

void LocalObjectStore::walk(const std::string& folder, const std::function<void(ListedObject)>& visit) {
  root_.walk(folder, [&](const FileStatus& file) {
    if (std::optional<std::string> path = path_stored_at(folder, file.path)) {
      visit({std::move(*path), file.size, file.changed_ms});
    }
  });
}

void LocalObjectStore::remove(const ObjectKey& key) {
  if (journal_->holds(key)) {
    if (journal_->record({key}, [&] { unlink(key, false); })) return;
    journal_->settle();
  }
  find(key) ? unlink(key, true) : remove_many(key.folder, {&key.path, 1});
}

void LocalObjectStore::remove_many(const std::string& folder, std::span<const std::string> paths) {
  if (std::ranges::any_of(paths, [&](const std::string& path) { return journal_->holds({folder, path}); })) {
    journal_->settle();
  }
  std::map<std::string, FolderPin> changed;
  std::set<std::string> perhaps_empty;
  for (const std::string& path : paths) {
    const ObjectKey key{folder, path};
    bool was_there = false;
    while (const std::optional<Found> found = find(key)) {
      const std::string parent = parent_of(found->path);
      changed.try_emplace(parent, *this, parent);
      root_.remove(found->path);
      was_there = true;
    }
    // A call that was cut short may have removed the file, and left its folder unsynced or empty.
    const std::string escaped = escaped_path(key);
    for (const std::string& parent : {parent_of(plain_path(key).value_or(escaped)), parent_of(escaped)}) {
      if (!was_there) changed.try_emplace(parent, *this, parent);
      perhaps_empty.insert(parent);
    }
  }
  for (const auto& [parent, pin] : changed) root_.sync(nearest_folder(root_, parent));
  changed.clear();
  for (std::string inner : perhaps_empty) {
    while (inner != folder && prune(inner)) inner = parent_of(inner);
  }
}

void LocalObjectStore::remove_folder(const std::string& folder) {
  if (journal_->holds_any_in(folder)) journal_->settle();
  root_.remove(folder);
  durable_folders_.clear();
  if (make_folders(parent_of(folder), true)) root_.sync(parent_of(folder));
}

std::string LocalObjectStore::next_staging_path() {
  return std::string(staging_folder) + '/' + std::to_string(++staged_count_);
}

std::optional<LocalObjectStore::Found> LocalObjectStore::find(const ObjectKey& key) const {
  const auto open_at = [&](const std::string& path) {
    return root_.open_file(path).transform([&](File&& file) { return Found{path, std::move(file)}; });
  };
  return plain_path(key).and_then(open_at).or_else([&] { return open_at(escaped_path(key)); });
}

void LocalObjectStore::redo(const Journal::Change& change) {
  if (!change.bytes) {
    unlink(change.key, false);
  } else if (const std::optional<Found> found = find(change.key); found && found->file.read_all() == change.bytes) {
    // In place, which works on a full disk.
    root_.open_to_change(found->path).write(0, *change.bytes);
  } else {
    Staged staged(*this);
    staged.write_file();
    staged.append(*change.bytes);
    staged.move_to(change.key, false);
  }
}

void LocalObjectStore::place(const std::string& staged_path, const ObjectKey& key, bool durably) {
  const auto move = [&](const std::string& path) {
    const std::string folder = parent_of(path);
    const FolderPin pin(*this, folder);
    if (!durably && root_.rename(staged_path, path)) return true;
    if (!make_folders(folder, durably) || !root_.rename(staged_path, path)) return false;
    if (durably) root_.sync(folder);
    return true;
  };
  const std::optional<std::string> plain = plain_path(key);
  if (!(plain && move(*plain)) && !move(escaped_path(key))) {
    fail(ErrorKind::internal, "A stray file is in the way of {}", escaped_path(key));
  }
}

bool LocalObjectStore::make_folders(const std::string& folder, bool durably) {
  if (folder == "." || durable_folders_.find(folder)) return true;
  const std::string parent = parent_of(folder);
  if (!make_folders(parent, durably) || !root_.make_folder(folder)) return false;
  if (!durably) return true;
  root_.sync(parent);
  durable_folders_.put(folder, std::make_shared<std::monostate>());
  return true;
}

void LocalObjectStore::unlink(const ObjectKey& key, bool durably) {
  while (const std::optional<Found> found = find(key)) {
    const FolderPin pin(*this, parent_of(found->path));
    root_.remove(found->path);
    if (durably) root_.sync(parent_of(found->path));
  }
}

bool LocalObjectStore::prune(const std::string& folder) {
  const std::scoped_lock lock(pins_mutex_);
  const auto pin = pins_.lower_bound(folder + '/');
  if ((pin != pins_.end() && pin->starts_with(folder + '/')) || !root_.remove_if_empty(folder)) return false;
  durable_folders_.clear();
  return true;
}

}  // namespace nilas::storage
