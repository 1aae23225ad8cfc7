#pragma once

#include <utility>

#include "storage/local_object_store.h"

namespace nilas::maintenance {

/// A real store that lets a test step in before each operation: to commit something, or to throw as a crash would.
class ScriptedStore final : public storage::ObjectStore {
 public:
  explicit ScriptedStore(storage::ObjectStore& real) : real_(real) {}

  /// The operations are open, publish, remove, removed (after the last of a batch) and walk.
  std::function<void(std::string_view operation, const std::string& path)> before = [](auto, const auto&) {};
  /// How much older than they are `walk` makes files seem.
  std::int64_t age_ms = 0;

  /// Runs `action` once, before the first such operation on a path that holds `fragment`.
  void once(const std::string& operation, const std::string& fragment, const std::function<void()>& action) {
    before = [=, done = std::make_shared<bool>()](std::string_view now, const std::string& path) {
      if (now == operation && path.contains(fragment) && !std::exchange(*done, true)) action();
    };
  }

  std::unique_ptr<storage::StagedObject> stage() override { return std::make_unique<Staged>(*this); }
  std::unique_ptr<storage::StagedObject> stage_copy(const storage::ObjectKey& source) override {
    return real_.stage_copy(source);
  }
  std::unique_ptr<storage::ObjectReader> open(const storage::ObjectKey& key) override {
    before("open", key.path);
    return real_.open(key);
  }
  std::vector<std::string> list(const std::string& folder) override { return real_.list(folder); }
  void walk(const std::string& folder, const std::function<void(storage::ListedObject)>& visit) override {
    before("walk", folder);
    real_.walk(folder, [&](storage::ListedObject file) {
      file.stored_ms -= age_ms;
      visit(std::move(file));
    });
  }
  void remove(const storage::ObjectKey& key) override { real_.remove(key); }
  void remove_many(const std::string& folder, std::span<const std::string> paths) override {
    for (const std::string& path : paths) {
      before("remove", path);
      real_.remove_many(folder, {&path, 1});
    }
    before("removed", folder);
  }
  void remove_folder(const std::string& folder) override { real_.remove_folder(folder); }
  storage::Space space() override { return real_.space(); }

 private:
  class Staged final : public storage::StagedObject {
   public:
    explicit Staged(ScriptedStore& store) : store_(store), real_(store.real_.stage()) {}
    void append(std::string_view bytes) override { real_->append(bytes); }
    void publish(const storage::ObjectKey& key) override {
      store_.before("publish", key.path);
      real_->publish(key);
    }

   private:
    ScriptedStore& store_;
    std::unique_ptr<storage::StagedObject> real_;
  };

  storage::ObjectStore& real_;
};

}  // namespace nilas::maintenance
