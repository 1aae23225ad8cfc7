#include "api/s3/checksums.h"

#include <algorithm>

#include "base/error.h"

namespace nilas::api::s3 {

bool is_checksum_header(std::string_view name) {
  return name.starts_with("x-amz-checksum-") && name != "x-amz-checksum-algorithm" && name != "x-amz-checksum-mode" &&
         name != "x-amz-checksum-type";
}

Algorithm algorithm_of(std::string_view header) {
  if (header == "content-md5") return Algorithm::md5;
  const auto* kind = std::ranges::find(checksum_kinds, header, &ChecksumKind::header);
  if (kind == checksum_kinds.end())
    refuse("Nilas cannot verify {}: use CRC32, CRC32C, CRC64NVME, SHA1 or SHA256", header);
  return kind->algorithm;
}

StringMap checksum_headers(const Headers& headers) {
  StringMap checksums;
  for (const auto& [name, value] : headers) {
    if (is_checksum_header(name)) checksums.emplace(name, value);
  }
  return checksums;
}

void check_checksum(std::string_view header, std::string_view sent, std::string_view computed) {
  if (sent == computed) return;
  fail(ErrorKind::bad_digest, "The {} that was sent, {}, is not that of the bytes that arrived, {}", header, sent,
       computed);
}

}  // namespace nilas::api::s3
