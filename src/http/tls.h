#pragma once

#include <memory>
#include <mutex>
#include <string>

struct ssl_ctx_st;

namespace nilas::http {

/// A certificate chain and its key in PEM files, read again whenever they change. Thread-safe.
class TlsIdentity {
 public:
  /// Throws `invalid` when they cannot be read or do not belong together.
  TlsIdentity(std::string certificate_file, std::string key_file);

  /// For a new connection. While the files are unusable, as in the middle of a renewal, the last good pair serves.
  std::shared_ptr<ssl_ctx_st> context();

 private:
  [[nodiscard]] std::string stamp() const;
  [[nodiscard]] std::shared_ptr<ssl_ctx_st> load() const;

  std::string certificate_file_;
  std::string key_file_;
  std::mutex mutex_;
  std::string stamp_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace nilas::http
