#include "http/tls.h"

#include <array>
#include <utility>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/log.h"

namespace nilas::http {
namespace {

void expect(bool succeeded, std::string_view what) {
  if (succeeded) return;
  const unsigned long code = ERR_get_error();
  const char* reason = ERR_reason_error_string(code);
  ERR_clear_error();
  refuse("Cannot use {}: {}", what, reason != nullptr ? reason : std::generic_category().message(ERR_GET_REASON(code)));
}

}  // namespace

TlsIdentity::TlsIdentity(std::string certificate_file, std::string key_file)
    : certificate_file_(std::move(certificate_file)),
      key_file_(std::move(key_file)),
      stamp_(stamp()),
      context_(load()) {}

std::shared_ptr<SSL_CTX> TlsIdentity::context() {
  const std::scoped_lock lock(mutex_);
  if (std::string now = stamp(); now != stamp_) {
    stamp_ = std::move(now);
    try {
      context_ = load();
      log::at(log::Level::info, "Loaded the new TLS certificate {}", certificate_file_);
    } catch (const Error& error) {
      log::at(log::Level::warning, "{}. The previous certificate stays in use.", error.what());
    }
  }
  return context_;
}

std::string TlsIdentity::stamp() const {
  std::string text;
  for (const std::string* file : {&certificate_file_, &key_file_}) {
    struct stat status{};
    ::stat(file->c_str(), &status);
    text += fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return text;
}

std::shared_ptr<SSL_CTX> TlsIdentity::load() const {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  invariant(context != nullptr);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context.get(), 1);
  // Nobody is there to type a pass phrase.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  expect(SSL_CTX_use_certificate_chain_file(context.get(), certificate_file_.c_str()) == 1,
         fmt::format("{} as a PEM certificate (--tls-cert)", certificate_file_));
  expect(SSL_CTX_use_PrivateKey_file(context.get(), key_file_.c_str(), SSL_FILETYPE_PEM) == 1 &&
             SSL_CTX_check_private_key(context.get()) == 1,
         fmt::format("{} as that certificate's unencrypted PEM key (--tls-key)", key_file_));
  return context;
}

}  // namespace nilas::http
