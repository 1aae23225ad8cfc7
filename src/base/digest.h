#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace nilas {

enum class Algorithm : std::uint8_t { crc32, crc32c, crc64nvme, md5, sha1, sha256 };

/// Hashes a stream. A digest is raw bytes; a CRC's are big-endian.
class Hasher {
 public:
  explicit Hasher(Algorithm algorithm);

  void update(std::string_view bytes);
  /// Returns the digest, and starts again.
  std::string finish();
  [[nodiscard]] Algorithm algorithm() const { return algorithm_; }

 private:
  Algorithm algorithm_;
  std::uint64_t crc_ = 0;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string digest(Algorithm algorithm, std::string_view bytes);
std::size_t digest_bytes(Algorithm algorithm);
/// The CRC-64/NVME of two texts together, from that of each.
std::string join_crc64(std::string_view first, std::string_view second, std::int64_t second_bytes);
std::string sha256_hex(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view message);

/// Compares in a time that does not depend on where the two differ.
bool secrets_equal(std::string_view a, std::string_view b);

}  // namespace nilas
