#pragma once

#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace nilas::crash {

/// A file's bytes, or the nodes that a folder's names stand for.
struct Contents {
  std::string bytes;
  std::map<std::string, int> names;
};

/// What reaches the disk whole or not at all, but for a page, which can be torn between its sectors.
struct Change {
  /// The file's size from then on.
  std::size_t size = 0;
  std::size_t offset = 0;
  std::string page;
  /// A name that stands for `no_node` is removed.
  std::map<std::string, int> names;
};

inline constexpr int no_node = -1;

struct Node {
  bool is_folder = false;
  /// What the system shows.
  Contents shown;
  /// What no power cut can take.
  Contents stored;
  /// Any of these may be on the disk as well.
  std::vector<Change> unsynced;

  void write(std::size_t offset, std::string_view bytes);
  void change(Change next);
  void sync();
  /// What Linux does when a sync fails: it goes on showing the pages, and never writes them.
  void lose_pages();
};

/// A disk and the system's cache of it. Node 0 is the root folder. A copy is cheap.
class Image {
 public:
  Image() { add(true); }

  int add(bool is_folder);
  [[nodiscard]] const Node& at(int node) const { return *nodes_[node]; }
  Node& edit(int node);
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }

  /// After a power cut that took all that was not synced.
  [[nodiscard]] Image cut() const;
  /// After one that left some of it, in no order.
  [[nodiscard]] Image cut(std::mt19937& random) const;
  /// Equal for images that hold the same.
  [[nodiscard]] std::size_t fingerprint(int node = 0) const;

 private:
  std::vector<std::shared_ptr<Node>> nodes_;
};

}  // namespace nilas::crash
