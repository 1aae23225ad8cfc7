#pragma once

#include <string>
#include <string_view>

namespace nilas::access {

/// The key that protects stored secrets and signs temporary credentials. It is kept outside the catalog store.
class MasterKey {
 public:
  /// Throws `invalid` unless `hex` is 64 hex digits.
  explicit MasterKey(std::string_view hex);
  static std::string generate();

  /// A value that only this key's holder can compute, independent for each `purpose`.
  [[nodiscard]] std::string derive(std::string_view purpose, std::string_view message) const;

  /// AES-256-GCM. A sealed secret opens only under the same `label`, else `unseal` throws `corrupt`.
  [[nodiscard]] std::string seal(std::string_view secret, std::string_view label) const;
  [[nodiscard]] std::string unseal(std::string_view sealed, std::string_view label) const;

 private:
  std::string key_;
};

}  // namespace nilas::access
