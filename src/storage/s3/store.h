#pragma once

#include "storage/s3/place.h"

namespace nilas::storage {

/// Objects under one prefix of a bucket of any S3 service. It needs no conditional writes and no temporary credentials.
class S3ObjectStore final : public ObjectStore {
 public:
  explicit S3ObjectStore(S3Place place) : place_(std::move(place)), client_(place_.service) {}

  std::unique_ptr<StagedObject> stage() override;
  std::unique_ptr<StagedObject> stage_copy(const ObjectKey& source) override;
  std::unique_ptr<StagedObject> stage_join(std::span<const SizedKey> sources) override;
  std::unique_ptr<ObjectReader> open(const ObjectKey& key) override { return open_part(key, 0, 0); }
  std::unique_ptr<ObjectReader> open_part(const ObjectKey& key, std::int64_t offset, std::int64_t length) override;
  std::vector<std::string> list(const std::string& folder) override;
  void walk(const std::string& folder, const std::function<void(ListedObject)>& visit) override;
  Space space() override { return {INT64_MAX, INT64_MAX}; }
  [[nodiscard]] bool is_remote() const override { return true; }
  void discard_staged(std::int64_t before_ms) override;
  void remove(const ObjectKey& key) override { remove_many(key.folder, {&key.path, 1}); }
  void remove_many(const std::string& folder, std::span<const std::string> paths) override;
  void remove_folder(const std::string& folder) override { remove_older(folder, INT64_MAX); }

 private:
  void remove_older(const std::string& folder, std::int64_t before_ms);

  S3Place place_;
  remote::S3Client client_;
};

}  // namespace nilas::storage
