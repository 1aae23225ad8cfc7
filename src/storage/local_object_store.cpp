#include "storage/local_object_store.h"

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

class FileReader final : public ObjectReader {
 public:
  explicit FileReader(File file) : file_(std::move(file)) {}
  std::size_t read(std::int64_t offset, std::span<char> into) override { return file_.read(offset, into); }

 private:
  File file_;
};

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
  Staged(LocalObjectStore& store, std::string path, File file)
      : store_(store), path_(std::move(path)), file_(std::move(file)) {}
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  ~Staged() override {
    try {
      if (!published_) store_.root_.remove(path_);
    } catch (const Error& error) {
      log::at(log::Level::warning, "{}; it goes at the next start", error.what());
    }
  }

  void append(std::string_view bytes) override { file_.append(bytes); }

  void publish(const ObjectKey& key) override {
    file_.sync();
    const std::optional<std::string> plain = plain_path(key);
    published_ = (plain && store_.move_durably(path_, *plain)) || store_.move_durably(path_, escaped_path(key));
    if (!published_) fail(ErrorKind::internal, "A stray file is in the way of {}", escaped_path(key));
  }

 private:
  LocalObjectStore& store_;
  std::string path_;
  File file_;
  bool published_ = false;
};

LocalObjectStore::LocalObjectStore(Folder root) : root_(std::move(root)), durable_folders_(remembered_folders) {}

LocalObjectStore::LocalObjectStore(const std::string& path) : LocalObjectStore(Folder::create(path)) {
  root_.remove(staging_folder);
  invariant(root_.make_folder(staging_folder));
}

std::unique_ptr<StagedObject> LocalObjectStore::stage() {
  const std::string path = next_staging_path();
  return std::make_unique<Staged>(*this, path, root_.create_file(path));
}

std::unique_ptr<StagedObject> LocalObjectStore::stage_copy(const ObjectKey& source) {
  std::optional<Found> found = find(source);
  if (!found) fail(ErrorKind::corrupt, "{}/{} is missing from storage", source.folder, source.path);
  const std::string path = next_staging_path();
  root_.link(found->path, path);
  return std::make_unique<Staged>(*this, path, std::move(found->file));
}

std::unique_ptr<ObjectReader> LocalObjectStore::open(const ObjectKey& key) {
  std::optional<Found> found = find(key);
  return found ? std::make_unique<FileReader>(std::move(found->file)) : nullptr;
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
  while (const std::optional<Found> found = find(key)) {
    const FolderPin pin(*this, parent_of(found->path));
    root_.remove(found->path);
    root_.sync(parent_of(found->path));
  }
}

void LocalObjectStore::remove_many(const std::string& folder, std::span<const std::string> paths) {
  std::map<std::string, FolderPin> changed;
  std::set<std::string> perhaps_empty;
  for (const std::string& path : paths) {
    const ObjectKey key{folder, path};
    while (const std::optional<Found> found = find(key)) {
      const std::string parent = parent_of(found->path);
      changed.try_emplace(parent, *this, parent);
      root_.remove(found->path);
    }
    // Found or not: a call that was cut short may have removed the file and left its folder.
    if (const std::optional<std::string> plain = plain_path(key)) perhaps_empty.insert(parent_of(*plain));
    perhaps_empty.insert(parent_of(escaped_path(key)));
  }
  for (const auto& [parent, pin] : changed) root_.sync(parent);
  changed.clear();
  for (std::string inner : perhaps_empty) {
    while (inner != folder && prune(inner)) inner = parent_of(inner);
  }
}

void LocalObjectStore::remove_folder(const std::string& folder) {
  root_.remove(folder);
  durable_folders_.clear();
  if (make_durable_folder(parent_of(folder))) root_.sync(parent_of(folder));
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

bool LocalObjectStore::make_durable_folder(const std::string& folder) {
  if (folder == "." || durable_folders_.find(folder)) return true;
  const std::string parent = parent_of(folder);
  if (!make_durable_folder(parent) || !root_.make_folder(folder)) return false;
  root_.sync(parent);
  durable_folders_.put(folder, std::make_shared<std::monostate>());
  return true;
}

bool LocalObjectStore::move_durably(const std::string& from, const std::string& to) {
  const std::string folder = parent_of(to);
  const FolderPin pin(*this, folder);
  if (!make_durable_folder(folder) || !root_.rename(from, to)) return false;
  root_.sync(folder);
  return true;
}

bool LocalObjectStore::prune(const std::string& folder) {
  const std::scoped_lock lock(pins_mutex_);
  const auto pin = pins_.lower_bound(folder + '/');
  if ((pin != pins_.end() && pin->starts_with(folder + '/')) || !root_.remove_if_empty(folder)) return false;
  durable_folders_.clear();
  return true;
}

}  // namespace nilas::storage
