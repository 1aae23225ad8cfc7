#include "storage/s3/store.h"

#include "base/limits.h"
#include "remote/s3_operations.h"
#include "storage/s3/staging.h"

namespace nilas::storage {

std::unique_ptr<StagedObject> S3ObjectStore::stage() {
  return stage_on_s3(client_, place_);
}

std::unique_ptr<StagedObject> S3ObjectStore::stage_copy(const ObjectKey& source) {
  // One that is missing fails when it is copied.
  const SizedKey sized{source, remote::size_of(client_, place_.address_of(source)).value_or(0)};
  return stage_join({&sized, 1});
}

std::unique_ptr<StagedObject> S3ObjectStore::stage_join(std::span<const SizedKey> sources) {
  return join_on_s3(client_, place_, sources);
}

std::unique_ptr<ObjectReader> S3ObjectStore::open_part(const ObjectKey& key, std::int64_t offset, std::int64_t length) {
  try {
    return std::make_unique<ReaderOf<remote::S3Download>>(
        remote::S3Download(client_, place_.address_of(key), offset, length));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_such_object) throw;
    return nullptr;
  }
}

std::vector<std::string> S3ObjectStore::list(const std::string& folder) {
  return remote::names_in(client_, place_.folder(folder));
}

void S3ObjectStore::walk(const std::string& folder, const std::function<void(ListedObject)>& visit) {
  const remote::S3Address start = place_.folder(folder);
  remote::list_objects(client_, start, "", [&](const remote::S3Listed& item) {
    std::string path = item.key.substr(start.key.size());
    if (path.starts_with(hashed_folder)) {
      const auto name =
          remote::head_object(client_, {place_.bucket, item.key}).and_then([](const remote::Reply& reply) {
            return reply.header(name_header);
          });
      path = from_base64(name.value_or("")).value_or("");
    }
    // Anything else was not put there by this store.
    if (place_.address_of({folder, path}).key == item.key) visit({std::move(path), item.size, item.modified_ms});
  });
}

void S3ObjectStore::discard_staged(std::int64_t before_ms) {
  remove_older(s3_staging_folder, before_ms);
  remote::abort_uploads(client_, place_.folder("."), before_ms);
}

void S3ObjectStore::remove_many(const std::string& folder, std::span<const std::string> paths) {
  std::vector<std::string> keys;
  keys.reserve(paths.size());
  for (const std::string& path : paths) keys.push_back(place_.address_of({folder, path}).key);
  remote::delete_objects(client_, place_.bucket, keys);
}

void S3ObjectStore::remove_older(const std::string& folder, std::int64_t before_ms) {
  std::vector<std::string> keys;
  remote::list_objects(client_, place_.folder(folder), "", [&](remote::S3Listed item) {
    if (item.modified_ms < before_ms) keys.push_back(std::move(item.key));
    if (keys.size() == limits::keys_per_delete) remote::delete_objects(client_, place_.bucket, std::exchange(keys, {}));
  });
  remote::delete_objects(client_, place_.bucket, keys);
}

}  // namespace nilas::storage
