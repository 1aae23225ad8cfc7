#include "access/master_key.h"

#include <openssl/evp.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

unsigned char* raw(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

/// Encrypts `text` in place and fills `tag`, or decrypts it and checks `tag`.
bool run_gcm(bool encrypt, std::string key, std::string nonce, std::string& text, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  int length = 0;
  return EVP_CipherInit_ex2(context, EVP_aes_256_gcm(), raw(key), raw(nonce), encrypt ? 1 : 0, nullptr) == 1 &&
         EVP_CipherUpdate(context, raw(text), &length, raw(text), static_cast<int>(text.size())) == 1 &&
         (encrypt || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tag_bytes, tag.data()) == 1) &&
         EVP_CipherFinal_ex(context, raw(text) + length, &length) == 1 &&
         (!encrypt || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tag_bytes, tag.data()) == 1);
}

}  // namespace

MasterKey::MasterKey(std::string_view hex) : key_(from_hex(trim(hex)).value_or("")) {
  if (key_.size() != key_bytes) refuse("The master key must be {} hex digits", 2 * key_bytes);
}

std::string MasterKey::generate() {
  return to_hex(random_bytes(key_bytes));
}

std::string MasterKey::derive(std::string_view purpose, std::string_view message) const {
  return hmac_sha256(hmac_sha256(key_, purpose), message);
}

std::string MasterKey::seal(std::string_view secret, std::string_view label) const {
  const std::string nonce = random_bytes(nonce_bytes);
  std::string text(secret);
  std::string tag(tag_bytes, '\0');
  invariant(run_gcm(true, derive("seal", label), nonce, text, tag));
  return nonce + tag + text;
}

std::string MasterKey::unseal(std::string_view sealed, std::string_view label) const {
  if (sealed.size() >= nonce_bytes + tag_bytes) {
    std::string tag(sealed.substr(nonce_bytes, tag_bytes));
    std::string text(sealed.substr(nonce_bytes + tag_bytes));
    if (run_gcm(false, derive("seal", label), std::string(sealed.substr(0, nonce_bytes)), text, tag)) return text;
  }
  fail(ErrorKind::corrupt, "The stored secret of {} does not open under the master key", label);
}

}  // namespace nilas::access
