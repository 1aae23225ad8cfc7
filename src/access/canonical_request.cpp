#include "access/canonical_request.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"

namespace nilas::access {
namespace {

using PathForm = std::string (*)(std::string_view);
using QueryForm = std::string (*)(Parameters);

/// S3's: the key, encoded once.
std::string encoded_once(std::string_view path) {
  return percent_encode_path(percent_decode(path));
}

std::string as_sent(std::string_view path) {
  return std::string(path);
}

/// Every other service's: without empty segments, and encoded a second time.
std::string encoded_twice(std::string_view path) {
  std::string tidy(path);
  const auto repeats = std::ranges::unique(tidy, [](char a, char b) { return a == '/' && b == '/'; });
  tidy.erase(repeats.begin(), repeats.end());
  return percent_encode_path(tidy);
}

/// DuckDB's: encoded once, but for a slash within a segment.
std::string slashes_encoded_twice(std::string_view path) {
  std::vector<std::string> segments;
  for (const std::string_view segment : split(path, '/')) {
    std::vector<std::string> pieces;
    for (const std::string name = percent_decode(segment); const std::string_view piece : split(name, '/')) {
      pieces.push_back(percent_encode(piece));
    }
    segments.push_back(join(pieces, "%252F"));
  }
  return join(segments, "/");
}

/// DuckDB's.
std::string in_order_sent(Parameters encoded) {
  std::string text;
  for (auto& [name, value] : encoded) text.append(text.empty() ? "" : "&").append(name).append("=").append(value);
  return text;
}

std::string sorted(Parameters encoded) {
  std::ranges::sort(encoded);
  return in_order_sent(std::move(encoded));
}

/// PyIceberg's. The catalog takes a blank parameter for an absent one; S3 does not.
std::string sorted_without_blanks(Parameters encoded) {
  std::erase_if(encoded, [](const auto& parameter) { return parameter.second.empty(); });
  return sorted(std::move(encoded));
}

constexpr std::array<PathForm, 2> s3_paths{encoded_once, as_sent};
constexpr std::array<QueryForm, 1> s3_queries{sorted};
constexpr std::array<PathForm, 2> api_paths{encoded_twice, slashes_encoded_twice};
constexpr std::array<QueryForm, 3> api_queries{sorted, sorted_without_blanks, in_order_sent};

std::string canonical_headers(const RequestHead& request, std::string_view signed_headers) {
  std::string text;
  for (const std::string_view wanted : split(signed_headers, ';')) {
    text += wanted;
    char separator = ':';
    for (const auto& [name, value] : request.headers) {
      if (name != wanted) continue;
      text += std::exchange(separator, ',');
      std::ranges::unique_copy(value, std::back_inserter(text), [](char a, char b) { return a == ' ' && b == ' '; });
    }
    text += separator == ':' ? ":\n" : "\n";
  }
  return text;
}

}  // namespace

bool any_canonical_request(const RequestHead& request, const Sigv4& claim, std::string_view payload,
                           const std::function<bool(std::string_view)>& accept) {
  Parameters encoded;
  for (const auto& [name, value] : request.query) {
    if (name != "X-Amz-Signature") encoded.emplace_back(percent_encode(name), percent_encode(value));
  }
  const std::string headers = canonical_headers(request, claim.signed_headers);
  const bool s3 = claim.service == "s3";
  for (const PathForm path : s3 ? s3_paths : api_paths) {
    for (const QueryForm query : s3 ? std::span<const QueryForm>(s3_queries) : api_queries) {
      if (accept(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path(request.path), query(encoded), headers,
                             claim.signed_headers, payload))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace nilas::access
