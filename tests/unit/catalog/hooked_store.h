#pragma once

#include <functional>
#include <mutex>
#include <utility>

#include "storage/object_store.h"

namespace nilas::catalog {

/// Another store, with a hook that can fail, pause or overtake a write around the moment that it is published.
class HookedStore final : public storage::ObjectStore {
 public:
  enum class Moment : std::uint8_t { before_publish, after_publish };

  explicit HookedStore(storage::ObjectStore& inner) : inner_(inner) {}

  /// Runs `hook` once, on the writer's thread, at that moment of the write that follows `skipped` others.
  void once(Moment moment, std::function<void()> hook, int skipped = 0) {
    const std::scoped_lock lock(mutex_);
    moment_ = moment;
    hook_ = std::move(hook);
    skipped_ = skipped;
  }

  std::unique_ptr<storage::StagedObject> stage() override { return std::make_unique<Staged>(*this, inner_.stage()); }
  std::unique_ptr<storage::StagedObject> stage_copy(const storage::ObjectKey& source) override {
    return std::make_unique<Staged>(*this, inner_.stage_copy(source));
  }
  std::unique_ptr<storage::ObjectReader> open(const storage::ObjectKey& key) override { return inner_.open(key); }
  std::vector<std::string> list(const std::string& folder) override { return inner_.list(folder); }
  void walk(const std::string& folder, const std::function<void(storage::ListedObject)>& visit) override {
    inner_.walk(folder, visit);
  }
  void remove(const storage::ObjectKey& key) override { inner_.remove(key); }
  void remove_many(const std::string& folder, std::span<const std::string> paths) override {
    inner_.remove_many(folder, paths);
  }
  void remove_folder(const std::string& folder) override { inner_.remove_folder(folder); }
  storage::Space space() override { return inner_.space(); }

 private:
  class Staged final : public storage::StagedObject {
   public:
    Staged(HookedStore& store, std::unique_ptr<StagedObject> inner) : store_(store), inner_(std::move(inner)) {}
    void append(std::string_view bytes) override { inner_->append(bytes); }
    void publish(const storage::ObjectKey& key) override {
      store_.reach(Moment::before_publish);
      inner_->publish(key);
      store_.reach(Moment::after_publish);
    }

   private:
    HookedStore& store_;
    std::unique_ptr<StagedObject> inner_;
  };

  void reach(Moment moment) {
    std::unique_lock lock(mutex_);
    if (!hook_ || moment != moment_ || skipped_-- > 0) return;
    const std::function<void()> hook = std::exchange(hook_, nullptr);
    lock.unlock();
    hook();
  }

  storage::ObjectStore& inner_;
  std::mutex mutex_;
  Moment moment_ = Moment::before_publish;
  std::function<void()> hook_;
  int skipped_ = 0;
};

}  // namespace nilas::catalog
