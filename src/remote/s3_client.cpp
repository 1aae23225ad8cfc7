#include "remote/s3_client.h"

#include <algorithm>
#include <array>
#include <thread>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "base/digest.h"
#include "base/ids.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::remote {
namespace {

constexpr std::int64_t first_pause_ms = 25;
constexpr std::int64_t longest_pause_ms = second_ms;
constexpr std::string_view bucket_mark = "{bucket}";

ErrorKind kind_of_failure(int status, std::string_view code) {
  constexpr auto passing = std::to_array<std::string_view>(
      {"InternalError", "SlowDown", "ServiceUnavailable", "RequestTimeout", "OperationAborted",
       "ConditionalRequestConflict", "XAmzContentSHA256Mismatch", "BadDigest"});
  if (status == 507 || code == "XMinioStorageFull" || code.contains("QuotaExceeded")) return ErrorKind::disk_full;
  if ((status >= 500 && status != 501) || status == 429 || status == 408 || std::ranges::contains(passing, code))
    return ErrorKind::overloaded;
  if (code == "NoSuchUpload") return ErrorKind::no_such_upload;
  if (status == 416) return ErrorKind::bad_range;
  return status == 404 && (code.empty() || code == "NoSuchKey") ? ErrorKind::no_such_object : ErrorKind::internal;
}

[[noreturn]] void fail_call(const S3Call& call, const Reply& reply, std::string_view body) {
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  const pugi::xml_node error = document.child("Error");
  const std::string_view code = error.child_value("Code");
  const std::optional<std::string> region = reply.header("x-amz-bucket-region");
  fail(kind_of_failure(reply.status(), code), "The S3 service answered {} s3://{}/{} with {} {}: {}{}", call.method,
       call.address.bucket, call.address.key, reply.status(), code, error.child_value("Message"),
       region ? fmt::format(" (the bucket's region is {})", *region) : "");
}

}  // namespace

S3Client::S3Client(S3Settings settings) : settings_(std::move(settings)), http_(settings_.trust) {
  while (settings_.endpoint.ends_with('/')) settings_.endpoint.pop_back();
}

std::string S3Client::url_of(const S3Call& call) const {
  const auto& [bucket, key] = call.address;
  std::string url = settings_.endpoint;
  // Amazon's certificate does not cover a host name with more dots.
  if (url.empty())
    url = fmt::format("https://{}s3.{}.amazonaws.com", bucket.contains('.') ? "" : "{bucket}.", settings_.key.region);
  const std::size_t mark = url.find(bucket_mark);
  mark == std::string::npos ? url += '/' + percent_encode(bucket)
                            : url.replace(mark, bucket_mark.size(), percent_encode(bucket));
  if (!key.empty() || mark != std::string::npos) url += '/' + percent_encode_path(key);
  for (char separator = '?'; const auto& [name, value] : call.query)
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encode(value));
  return url;
}

Reply S3Client::send_once(const S3Call& call) {
  Request request{call.method,
                  url_of(call),
                  call.headers,
                  call.body,
                  call.stream,
                  call.length,
                  settings_.key.id.empty() ? nullptr : &settings_.key,
                  "s3",
                  settings_.patience_ms};
  // The service checks the body against it, which every service can.
  if (!call.stream) request.headers.emplace_back("x-amz-content-sha256", sha256_hex(call.body));
  try {
    Reply reply = http_.send(request);
    if (!reply.succeeded()) fail_call(call, reply, reply.read_all(limits::mib));
    return reply;
  } catch (const Unreachable& error) {
    const bool may_pass = error.cause() != Unreachable::Cause::untrusted;
    fail(may_pass ? ErrorKind::overloaded : ErrorKind::internal, "No answer from the S3 service to {} {}: {}",
         call.method, request.url, error.what());
  }
}

void S3Client::with_retries(const std::function<void()>& attempt) const {
  const std::int64_t until_ms = now_ms() + settings_.retry_ms;
  for (std::int64_t pause_ms = first_pause_ms;; pause_ms = std::min(2 * pause_ms, longest_pause_ms)) {
    try {
      attempt();
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::overloaded || now_ms() + pause_ms > until_ms) throw;
    }
    // Of random length, so that those who failed together do not come back together.
    std::this_thread::sleep_for(
        std::chrono::milliseconds(pause_ms * static_cast<std::uint8_t>(random_bytes(1).front()) / UINT8_MAX));
  }
}

Reply S3Client::send(const S3Call& call) {
  if (call.stream) return send_once(call);
  std::optional<Reply> reply;
  with_retries([&] { reply = send_once(call); });
  return std::move(reply).value();
}

std::string S3Client::ask(const S3Call& call) {
  std::string body;
  with_retries([&] {
    Reply reply = send_once(call);
    body = reply.read_all(limits::xml_body_bytes);
    pugi::xml_document document;
    if (!document.load_buffer(body.data(), body.size()))
      fail(ErrorKind::overloaded, "The S3 service's answer about s3://{}/{} is not XML", call.address.bucket,
           call.address.key);
    if (!document.child("Error").empty()) fail_call(call, reply, body);
  });
  return body;
}

S3Download::S3Download(S3Client& client, S3Address address, std::int64_t offset, std::int64_t length)
    : client_(client), address_(std::move(address)) {
  request(offset, length == 0 ? INT64_MAX : offset + length);
}

void S3Download::request(std::int64_t offset, std::int64_t end) {
  reply_.reset();
  S3Call call{.address = address_};
  if (offset > 0 || end != INT64_MAX)
    call.headers.emplace_back(
        "Range", end == INT64_MAX ? fmt::format("bytes={}-", offset) : fmt::format("bytes={}-{}", offset, end - 1));
  try {
    reply_ = client_.send(call);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::bad_range) throw;
    size_ = at_ = end_ = offset;
    return;
  }
  const std::string total = reply_->header(reply_->status() == 206 ? "content-range" : "content-length").value_or("");
  const std::optional<std::int64_t> size = parse_integer(total.substr(total.find('/') + 1));
  if (!size || (offset > 0 && reply_->status() != 206))
    fail(ErrorKind::internal, "The S3 service did not say which part of s3://{}/{} it sent", address_.bucket,
         address_.key);
  std::tie(size_, at_, end_) = std::tuple(*size, offset, std::min(end, *size));
}

std::size_t S3Download::read(std::int64_t offset, std::span<char> into) {
  into = into.first(std::clamp<std::int64_t>(size_ - offset, 0, std::ssize(into)));
  if (into.empty()) return 0;
  const std::int64_t end = offset + std::ssize(into);
  client_.with_retries([&] {
    if (!reply_ || offset != at_ || end > end_) request(offset, std::max(end, end_));
    std::optional<Reply> reply = std::exchange(reply_, std::nullopt);
    if (!reply || reply->read(into) != into.size())
      fail(ErrorKind::overloaded, "The S3 service sent only part of s3://{}/{}", address_.bucket, address_.key);
    at_ = end;
    if (at_ < end_) reply_ = std::move(reply);
  });
  return into.size();
}

}  // namespace nilas::remote
