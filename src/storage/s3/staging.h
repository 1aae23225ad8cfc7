#pragma once

#include "storage/s3/place.h"

/// How objects get to an S3 service. The client and the place must outlive what these return.
namespace nilas::storage {

inline constexpr const char* s3_staging_folder = ".staging";

/// A small object waits in memory. A large one streams into a multipart upload, which shows nothing until it is
/// completed.
std::unique_ptr<StagedObject> stage_on_s3(remote::S3Client& client, const S3Place& place);
/// The service copies the sources when the object is published.
std::unique_ptr<StagedObject> join_on_s3(remote::S3Client& client, const S3Place& place,
                                         std::span<const SizedKey> sources);

}  // namespace nilas::storage
