#pragma once

#include "base/clock.h"
#include "remote/http_client.h"

namespace nilas::remote {

struct S3Settings {
  /// SCHEME://HOST[:PORT]. The bucket goes in place of {bucket} if that is there, else in the path. Empty for Amazon.
  std::string endpoint;
  /// With no id, requests are not signed.
  Key key;
  Trust trust;
  /// How long one try may be silent, and for how long a request is tried.
  std::int64_t patience_ms = 10 * second_ms;
  std::int64_t retry_ms = 30 * second_ms;
};

struct S3Address {
  std::string bucket;
  std::string key;
};

struct S3Call {
  std::string method = "GET";
  S3Address address;
  Parameters query;
  Headers headers;
  std::string_view body;
  /// A request with a stream is tried only once.
  Stream stream;
  std::int64_t length = 0;
};

/// Requests to an S3 service. One that fails in a way that may pass is tried again, so each must be safe to repeat.
/// Throws `overloaded` when time runs out, `no_such_object`, `no_such_upload`, `disk_full`, or else `internal` with the
/// service's own words. Thread-safe.
class S3Client {
 public:
  explicit S3Client(S3Settings settings);

  [[nodiscard]] const S3Settings& settings() const { return settings_; }
  /// Returns a reply that has succeeded, with its body unread.
  Reply send(const S3Call& call);
  /// For a call that answers in XML, which may be an error under the status 200.
  std::string ask(const S3Call& call);
  /// Runs `attempt` until it does not throw `overloaded`, or time runs out.
  void with_retries(const std::function<void()>& attempt) const;

 private:
  Reply send_once(const S3Call& call);
  [[nodiscard]] std::string url_of(const S3Call& call) const;

  S3Settings settings_;
  HttpClient http_;
};

/// Reads an object with as few requests as it can, and goes on where a broken one stopped.
class S3Download {
 public:
  /// Begins at `offset`, expecting to be asked for no more than `length` bytes unless that is 0.
  S3Download(S3Client& client, S3Address address, std::int64_t offset = 0, std::int64_t length = 0);

  /// Of the whole object.
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Fills `into` unless the object ends first, and returns how much it read.
  std::size_t read(std::int64_t offset, std::span<char> into);

 private:
  void request(std::int64_t offset, std::int64_t end);

  S3Client& client_;
  S3Address address_;
  std::optional<Reply> reply_;
  std::int64_t size_ = 0;
  std::int64_t at_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace nilas::remote
