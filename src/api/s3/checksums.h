#pragma once

#include <array>

#include "base/digest.h"
#include "base/json.h"
#include "base/request_head.h"

/// The x-amz-checksum-* headers. A value is the digest in base64.
namespace nilas::api::s3 {

struct ChecksumKind {
  std::string_view header;
  const char* element;
  Algorithm algorithm;
};

inline constexpr auto checksum_kinds = std::to_array<ChecksumKind>({
    {"x-amz-checksum-crc32", "ChecksumCRC32", Algorithm::crc32},
    {"x-amz-checksum-crc32c", "ChecksumCRC32C", Algorithm::crc32c},
    {"x-amz-checksum-crc64nvme", "ChecksumCRC64NVME", Algorithm::crc64nvme},
    {"x-amz-checksum-sha1", "ChecksumSHA1", Algorithm::sha1},
    {"x-amz-checksum-sha256", "ChecksumSHA256", Algorithm::sha256},
});

/// Whether a header holds a checksum, of a known kind or not.
bool is_checksum_header(std::string_view name);
/// Takes content-md5 too. Throws `invalid` for one that Nilas cannot verify.
Algorithm algorithm_of(std::string_view header);
/// Those among the headers, by name.
StringMap checksum_headers(const Headers& headers);

/// Throws `bad_digest` unless the two are the same.
void check_checksum(std::string_view header, std::string_view sent, std::string_view computed);

}  // namespace nilas::api::s3
