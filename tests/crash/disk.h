#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include <sys/types.h>

#include "image.h"

namespace nilas::crash {

enum class Action : std::uint8_t {
  read,
  /// Whatever may need room: a write, or a new name.
  write,
  remove,
  sync,
};

enum class Fault : std::uint8_t {
  none,
  io_error,
  /// A write stores half of its bytes first.
  no_space,
  /// A sync fails, and the pages that it should have written are lost.
  lost_sync,
};

/// A simulated disk, under all that this process does in one folder. The folder's real files play the system's cache,
/// and system_calls.cpp reports each call on them, SQLite's too. There is one at a time.
class Disk {
 public:
  /// Fills a new folder with what the image shows.
  explicit Disk(Image image);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  /// Called before each I/O step, to say how it goes.
  std::function<Fault(Action)> on_step = [](Action) { return Fault::none; };

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Image& image() const { return image_; }
  /// A path at which the real folder differs from the image, which would mean that a call went unreported.
  [[nodiscard]] std::optional<std::string> find_difference() const;

  // For system_calls.cpp, which holds the mutex.
  static inline std::recursive_mutex mutex;
  static inline Disk* mounted = nullptr;
  /// `no_node` for a file that is not on this disk. An empty path means the descriptor itself.
  [[nodiscard]] int node_at(int folder, const std::string& path) const;
  int adopt(int folder, const std::string& path, bool is_folder);
  Image& image() { return image_; }

 private:
  void fill(int node, const std::string& path);
  [[nodiscard]] std::optional<std::string> compare(int node, const std::string& path) const;

  Image image_;
  std::string path_;
  std::map<std::pair<dev_t, ino_t>, int> nodes_;
};

}  // namespace nilas::crash
