#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <set>
#include <stop_token>

#include "base/batcher.h"
#include "storage/folder.h"
#include "storage/object_store.h"

namespace nilas::storage {

/// Makes small changes to a folder of objects durable with one sync, shared by all who wait, of a file that is written
/// over in place. The changes themselves reach the disk later, in bulk; after a crash they are made again.
/// It has two halves, so that one takes changes while those of the other are synced. Thread-safe.
class Journal {
 public:
  struct Change {
    ObjectKey key;
    /// Nothing for a removal.
    std::optional<std::string_view> bytes;
  };
  using Redo = std::function<void(const Change&)>;

  /// Calls `redo` with the last change to each key that an earlier process left, as it does after a failed sync.
  Journal(const Folder& root, std::int64_t half_bytes, Redo redo);

  /// Makes `change` durable, then calls `make`, which need sync nothing. False, without that call, when there is no
  /// room. Changes to one key must not overlap in time unless they are the same.
  /// `prepare` is called in any case, before the change is durable, and perhaps on another thread.
  [[nodiscard]] bool record(
      const Change& change, const std::function<void()>& make, const std::function<void()>& prepare = [] {});

  /// Whether a change to the key could still be made again. If so, `settle` before changing it in any other way.
  [[nodiscard]] bool holds(const ObjectKey& key);
  [[nodiscard]] bool holds_any_in(const std::string& folder);
  /// Syncs the changes that were recorded before the call, and erases them here.
  void settle();

  /// Syncs the changes of a half that has filled, if there is one, so that it can be written over.
  void retire_full_half();
  /// Does that whenever one fills, and settles when none has for a while and when told to stop. It only logs a
  /// failure.
  void keep_up(const std::stop_token& stop);

 private:
  struct Half {
    File file;
    /// Grows each time that the half starts over. A frame's checksum covers it, and all the frames before.
    std::uint64_t epoch = 0;
    std::int64_t end = 0;
    std::string checksum;
    std::set<std::string> keys;
    /// Changes that are being recorded or made.
    std::size_t unfinished = 0;
    /// Whether the file has frames, of this epoch or an older one.
    bool has_frames = false;

    void start(std::uint64_t next_epoch);
  };
  struct Job {
    const Change* change;
    /// Work to do while the disk takes the frame; null once it is done.
    const std::function<void()>* prepare;
    Half* half = nullptr;
    std::exception_ptr failure;

    void finish_preparing();
  };

  static Half open_half(const Folder& root, std::uint64_t number);
  void append(std::span<Job* const> batch);
  Half* find_room(std::span<Job* const> batch, std::int64_t frame_bytes);
  void seal();
  void retire(bool erase);
  void redo_all();

  const Folder& root_;
  std::int64_t half_bytes_;
  Redo redo_;
  Batcher<Job> appends_;
  /// Held while a half is retired.
  std::mutex retiring_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::array<Half, 2> halves_;
  Half* active_ = halves_.data();
  /// Older than the active one while it is sealed, else newer and empty.
  Half* other_ = &halves_[1];
  bool sealed_ = false;
  /// The system may have lost changes that it still shows. Until they are made again, no more are taken.
  bool doubtful_ = false;
};

}  // namespace nilas::storage
