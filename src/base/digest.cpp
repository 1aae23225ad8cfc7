#include "base/digest.h"

#include <algorithm>
#include <array>

#include <aws/checksums/checksums.h>
#include <aws/checksums/crc.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "base/encoding.h"
#include "base/error.h"

namespace nilas {
namespace {

const unsigned char* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Null for a CRC. Fetched once, because a fetch takes longer than hashing a request.
const EVP_MD* openssl_digest(Algorithm algorithm) {
  static const auto digests = [] {
    aws_checksums_library_init(aws_default_allocator());
    return std::array{EVP_MD_fetch(nullptr, "MD5", nullptr), EVP_MD_fetch(nullptr, "SHA1", nullptr),
                      EVP_MD_fetch(nullptr, "SHA256", nullptr)};
  }();
  switch (algorithm) {
    case Algorithm::md5: return digests[0];
    case Algorithm::sha1: return digests[1];
    case Algorithm::sha256: return digests[2];
    default: return nullptr;
  }
}

using MacContext = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;

MacContext new_hmac_context() {
  static EVP_MAC* const hmac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  MacContext context(EVP_MAC_CTX_new(hmac), EVP_MAC_CTX_free);
  std::string name = "SHA256";
  const std::array parameters{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name.data(), 0),
                              OSSL_PARAM_construct_end()};
  invariant(context && EVP_MAC_CTX_set_params(context.get(), parameters.data()) == 1);
  return context;
}

}  // namespace

Hasher::Hasher(Algorithm algorithm) : algorithm_(algorithm), context_(nullptr, EVP_MD_CTX_free) {
  if (const EVP_MD* type = openssl_digest(algorithm)) {
    context_.reset(EVP_MD_CTX_new());
    invariant(context_ && EVP_DigestInit_ex2(context_.get(), type, nullptr) == 1);
  }
}

void Hasher::update(std::string_view bytes) {
  const auto crc32 = static_cast<std::uint32_t>(crc_);
  switch (algorithm_) {
    case Algorithm::crc32: crc_ = aws_checksums_crc32_ex(unsigned_data(bytes), bytes.size(), crc32); break;
    case Algorithm::crc32c: crc_ = aws_checksums_crc32c_ex(unsigned_data(bytes), bytes.size(), crc32); break;
    case Algorithm::crc64nvme: crc_ = aws_checksums_crc64nvme_ex(unsigned_data(bytes), bytes.size(), crc_); break;
    default: invariant(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  }
}

std::string Hasher::finish() {
  std::string result(digest_bytes(algorithm_), '\0');
  if (context_) {
    invariant(EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(result.data()), nullptr) == 1 &&
              EVP_DigestInit_ex2(context_.get(), nullptr, nullptr) == 1);
  } else {
    for (std::size_t i = result.size(); i-- > 0; crc_ >>= 8U) result[i] = static_cast<char>(crc_);
  }
  return result;
}

std::string digest(Algorithm algorithm, std::string_view bytes) {
  Hasher hasher(algorithm);
  hasher.update(bytes);
  return hasher.finish();
}

std::size_t digest_bytes(Algorithm algorithm) {
  if (const EVP_MD* type = openssl_digest(algorithm)) return EVP_MD_get_size(type);
  return algorithm == Algorithm::crc64nvme ? 8 : 4;
}

std::string join_crc64(std::string_view first, std::string_view second, std::int64_t second_bytes) {
  const auto number = [](std::string_view crc) {
    return std::ranges::fold_left(crc, std::uint64_t{0}, [](std::uint64_t sum, char byte) {
      return (sum << 8U) | static_cast<std::uint8_t>(byte);
    });
  };
  const std::uint64_t joined = aws_checksums_crc64nvme_combine(number(first), number(second), second_bytes);
  std::string bytes;
  for (unsigned shift = 64; shift > 0;) bytes += static_cast<char>(joined >> (shift -= 8));
  return bytes;
}

std::string sha256_hex(std::string_view bytes) {
  return to_hex(digest(Algorithm::sha256, bytes));
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  thread_local const MacContext context = new_hmac_context();
  std::string result(digest_bytes(Algorithm::sha256), '\0');
  std::size_t length = 0;
  invariant(EVP_MAC_init(context.get(), unsigned_data(key), key.size(), nullptr) == 1 &&
            EVP_MAC_update(context.get(), unsigned_data(message), message.size()) == 1 &&
            EVP_MAC_final(context.get(), reinterpret_cast<unsigned char*>(result.data()), &length, result.size()) == 1);
  return result;
}

bool secrets_equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace nilas
