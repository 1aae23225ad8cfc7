#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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
  /// A hint that the store need not keep these bytes in memory.
  virtual void expect_no_reader() {}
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

/// Bytes by key, and no more: whether a key may be written, and what it must hold, is decided in the catalog store.
/// Thread-safe.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual std::unique_ptr<StagedObject> stage() = 0;
  /// Stages the bytes of an object that exists, for publishing under a second key.
  virtual std::unique_ptr<StagedObject> stage_copy(const ObjectKey& source) = 0;
  /// Null when absent.
  virtual std::unique_ptr<ObjectReader> open(const ObjectKey& key) = 0;
  /// The names directly in a folder, in no order.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  /// Every object of a folder, at any depth and in no order. One that comes or goes meanwhile may be left out.
  virtual void walk(const std::string& folder, const std::function<void(ListedObject)>& visit) = 0;
  virtual Space space() = 0;

  /// A removal is durable on return, and succeeds when there is nothing to remove.
  virtual void remove(const ObjectKey& key) = 0;
  /// Also removes what the store made within `folder` only to hold these objects.
  virtual void remove_many(const std::string& folder, std::span<const std::string> paths) = 0;
  virtual void remove_folder(const std::string& folder) = 0;
};

}  // namespace nilas::storage
