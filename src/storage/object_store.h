#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nilas::storage {

/// Where bytes lie. The server chooses `folder`, such as BUCKET/TABLE-ID; `path` is any text that a client sent.
struct ObjectKey {
  std::string folder;
  std::string path;
};

struct SizedKey {
  ObjectKey key;
  std::int64_t size = 0;
};

struct ListedObject {
  std::string path;
  std::int64_t size = 0;
  /// When it came to be where it is, or later.
  std::int64_t stored_ms = 0;
};

struct Space {
  std::int64_t free_bytes = 0;
  std::int64_t total_bytes = 0;
};

/// An object on its way in. Nothing is left of it unless it is published.
class StagedObject {
 public:
  virtual ~StagedObject() = default;
  virtual void append(std::string_view bytes) = 0;
  /// Before any bytes: the one key at which it may be published. That can spare the store a copy.
  virtual void aim_at(const ObjectKey& /*key*/) {}
  /// A hint that the store need not keep these bytes in memory.
  virtual void expect_no_reader() {}
  /// All its bytes, if it keeps them in memory on their way to a store that is slow to give them back.
  [[nodiscard]] virtual std::optional<std::string_view> held_bytes() const { return std::nullopt; }
  /// Puts the object at `key`, whole, in place of any other. It is durable on return. After a failure `key` holds
  /// either this object or what it held before.
  virtual void publish(const ObjectKey& key) = 0;
};

class ObjectReader {
 public:
  virtual ~ObjectReader() = default;
  /// Fills `into` unless the object ends first, and returns how much it read.
  virtual std::size_t read(std::int64_t offset, std::span<char> into) = 0;
};

/// For anything that has such a `read`.
template <typename Source>
class ReaderOf final : public ObjectReader {
 public:
  explicit ReaderOf(Source source) : source_(std::move(source)) {}
  std::size_t read(std::int64_t offset, std::span<char> into) override { return source_.read(offset, into); }

 private:
  Source source_;
};

/// Bytes by key, and no more: whether a key may be written, and what it must hold, is decided in the catalog store.
/// Thread-safe.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual std::unique_ptr<StagedObject> stage() = 0;
  /// Stages the bytes of an object that exists, for publishing under a second key.
  virtual std::unique_ptr<StagedObject> stage_copy(const ObjectKey& source) = 0;
  /// Stages objects one after another, if the store can do that without reading them; else null. Each but the last has
  /// `limits::min_part_bytes` at least.
  virtual std::unique_ptr<StagedObject> stage_join(std::span<const SizedKey> /*sources*/) { return nullptr; }
  /// Null when absent.
  virtual std::unique_ptr<ObjectReader> open(const ObjectKey& key) = 0;
  /// The same, for a reader that means to read just these bytes.
  virtual std::unique_ptr<ObjectReader> open_part(const ObjectKey& key, std::int64_t /*offset*/,
                                                  std::int64_t /*length*/) {
    return open(key);
  }
  /// The names directly in a folder, in no order.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  /// Every object of a folder, at any depth and in no order. One that comes or goes meanwhile may be left out.
  virtual void walk(const std::string& folder, const std::function<void(ListedObject)>& visit) = 0;
  virtual Space space() = 0;
  /// Whether it is a service, which sees to its own space.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  /// Removes what was staged before a time and never published, unless the store does that at each start.
  virtual void discard_staged(std::int64_t /*before_ms*/) {}

  /// A removal is durable on return, and succeeds when there is nothing to remove.
  virtual void remove(const ObjectKey& key) = 0;
  /// Also removes what the store made within `folder` only to hold these objects.
  virtual void remove_many(const std::string& folder, std::span<const std::string> paths) = 0;
  virtual void remove_folder(const std::string& folder) = 0;
};

}  // namespace nilas::storage
