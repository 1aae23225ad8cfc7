#include "storage/s3/staging.h"

#include <future>
#include <semaphore>

#include "base/ids.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "remote/s3_operations.h"

namespace nilas::storage {
namespace {

/// Parts double in size after each thousand, so that 10,000 of them hold the largest object.
constexpr std::size_t first_part_bytes = 8 * limits::mib;
constexpr std::size_t parts_of_one_size = 1000;
/// A copy of this much ends well within the time that a service may be silent.
constexpr std::int64_t copied_part_bytes = 128 * limits::mib;
constexpr std::size_t copies_at_once = 8;
constexpr std::size_t small_object_bytes = 256 * limits::kib;
constexpr std::ptrdiff_t most_large_uploads = 64;
constexpr std::chrono::seconds wait_for_memory{20};

/// Each holds two parts in memory.
std::counting_semaphore<most_large_uploads> large_uploads{most_large_uploads};

void assemble(remote::S3Client& client, const S3Place& place, std::span<const SizedKey> sources, const ObjectKey& key) {
  struct Piece {
    remote::S3Address source;
    std::int64_t offset;
    std::int64_t length;
  };
  std::vector<Piece> pieces;
  std::int64_t total = 0;
  for (const auto& [source, size] : sources) {
    for (std::int64_t offset = 0; offset < size; offset += pieces.back().length) {
      pieces.push_back({place.address_of(source), offset,
                        size - offset < 2 * copied_part_bytes ? size - offset : copied_part_bytes});
    }
    total += size;
  }
  Headers headers = place.headers_for(key);
  if (pieces.size() <= 1) {
    headers.append_range(
        Headers{remote::copy_source(place.address_of(sources.front().key)), {"x-amz-metadata-directive", "REPLACE"}});
    client.ask({"PUT", place.address_of(key), {}, headers});
    return;
  }
  remote::S3Upload upload(client, place.address_of(key), headers);
  std::vector<std::string> etags(pieces.size());
  for_each_parallel(pieces.size(), copies_at_once, [&](std::size_t i) {
    etags[i] = upload.copy_part(i + 1, pieces[i].source, pieces[i].offset, pieces[i].length);
  });
  upload.complete(etags, total);
}

class Joined final : public StagedObject {
 public:
  Joined(remote::S3Client& client, const S3Place& place, std::span<const SizedKey> sources)
      : client_(client), place_(place), sources_(sources.begin(), sources.end()) {}

  void append(std::string_view /*bytes*/) override { invariant(false); }

  void publish(const ObjectKey& key) override {
    try {
      assemble(client_, place_, sources_, key);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::no_such_object) throw;
      fail(ErrorKind::corrupt, "What was to be copied to {}/{} is missing from storage", key.folder, key.path);
    }
  }

 private:
  remote::S3Client& client_;
  const S3Place& place_;
  std::vector<SizedKey> sources_;
};

class Streamed final : public StagedObject {
 public:
  Streamed(remote::S3Client& client, const S3Place& place) : client_(client), place_(place) {}

  void aim_at(const ObjectKey& key) override { target_ = key; }

  void append(std::string_view bytes) override {
    if (!permit_ && filling_.size() + bytes.size() > small_object_bytes) take_permit();
    while (!bytes.empty()) {
      const std::size_t part_bytes = first_part_bytes << (parts_ / parts_of_one_size);
      if (filling_.size() == part_bytes) {
        send_part();
        continue;
      }
      const std::string_view piece = bytes.substr(0, part_bytes - filling_.size());
      filling_ += piece;
      size_ += std::ssize(piece);
      bytes.remove_prefix(piece.size());
    }
  }

  [[nodiscard]] std::optional<std::string_view> held_bytes() const override {
    return permit_ ? std::nullopt : std::optional<std::string_view>(filling_);
  }

  void publish(const ObjectKey& key) override {
    if (!upload_) {
      client_.send({"PUT", place_.address_of(key), {}, place_.headers_for(key), filling_});
      return;
    }
    const bool is_there = target_.folder != s3_staging_folder;
    invariant(!is_there || (key.folder == target_.folder && key.path == target_.path));
    send_part();
    etags_.push_back(sent_.get());
    upload_->complete(etags_, size_);
    if (is_there) return;
    const SizedKey staged{target_, size_};
    assemble(client_, place_, {&staged, 1}, key);
    client_.send({"DELETE", place_.address_of(target_)});
  }

 private:
  void take_permit() {
    if (!large_uploads.try_acquire_for(wait_for_memory))
      fail(ErrorKind::overloaded, "{} large uploads are under way already; try again shortly", most_large_uploads);
    permit_ = {this, [](void*) { large_uploads.release(); }};
    filling_.reserve(first_part_bytes);
  }

  /// While the next one fills.
  void send_part() {
    if (!upload_) upload_.emplace(client_, place_.address_of(target_), place_.headers_for(target_));
    if (sent_.valid()) etags_.push_back(sent_.get());
    sending_.swap(filling_);
    filling_.clear();
    sent_ = std::async(std::launch::async,
                       [this, number = ++parts_] { return upload_->put_part(number, {.body = sending_}); });
  }

  remote::S3Client& client_;
  const S3Place& place_;
  ObjectKey target_{s3_staging_folder, random_uuid() + ".staged"};
  std::shared_ptr<void> permit_;
  std::string filling_;
  std::string sending_;
  std::int64_t size_ = 0;
  std::size_t parts_ = 0;
  std::vector<std::string> etags_;
  std::optional<remote::S3Upload> upload_;
  /// Last, so that it is waited for before the rest goes.
  std::future<std::string> sent_;
};

}  // namespace

std::unique_ptr<StagedObject> stage_on_s3(remote::S3Client& client, const S3Place& place) {
  return std::make_unique<Streamed>(client, place);
}

std::unique_ptr<StagedObject> join_on_s3(remote::S3Client& client, const S3Place& place,
                                         std::span<const SizedKey> sources) {
  return std::make_unique<Joined>(client, place, sources);
}

}  // namespace nilas::storage
