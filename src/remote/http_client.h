#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/error.h"
#include "base/request_head.h"

/// Nilas as a client of other servers.
namespace nilas::remote {

/// Whom to believe over TLS. By default, the system's authorities.
struct Trust {
  std::string ca_bundle;
  /// A PEM chain: only its first certificate is trusted, under any host name.
  std::string only_certificate;
};

/// For AWS Signature Version 4.
struct Key {
  std::string id;
  std::string secret;
  std::string session_token;
  std::string region = "us-east-1";
};

/// Yields bytes piece by piece, then an empty piece. A piece is valid until the next call.
using Stream = std::function<std::string_view()>;

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  /// It must last until the reply has begun. With a `stream`, that is the body, and `length` its size.
  std::string_view body;
  Stream stream;
  std::int64_t length = 0;
  /// Null for a request that is not signed.
  const Key* key = nullptr;
  std::string_view service = "s3";
  /// How long the server may be silent; 0 for no limit.
  std::int64_t patience_ms = 0;
};

/// No answer, or only part of one. The kind is `overloaded`.
class Unreachable : public Error {
 public:
  enum class Cause : std::uint8_t { no_server, untrusted, no_tls, cut_off };

  Unreachable(Cause cause, const std::string& detail) : Error(ErrorKind::overloaded, detail), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

class Transfer;

/// A reply whose body is read as it comes. It must not outlive its client.
class Reply {
 public:
  explicit Reply(std::shared_ptr<Transfer> transfer) : transfer_(std::move(transfer)) {}

  [[nodiscard]] int status() const;
  [[nodiscard]] bool succeeded() const { return status() / 100 == 2; }
  [[nodiscard]] std::optional<std::string> header(const char* name) const;
  /// Fills `into` unless the body ends first, and returns how much it read.
  std::size_t read(std::span<char> into);
  /// Throws `too_large`.
  std::string read_all(std::size_t limit_bytes);

 private:
  std::shared_ptr<Transfer> transfer_;
};

/// Keeps its connections for later requests. Thread-safe.
class HttpClient {
 public:
  explicit HttpClient(Trust trust);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Returns once the reply's headers have come. What the request's stream throws passes through.
  Reply send(const Request& request);

 private:
  struct Idle;

  Trust trust_;
  std::unique_ptr<Idle> idle_;
};

}  // namespace nilas::remote
