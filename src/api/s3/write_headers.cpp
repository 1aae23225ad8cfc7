#include "api/s3/write_headers.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "http/conditions.h"

namespace nilas::api::s3 {
namespace {

struct Unserved {
  std::string_view header_prefix;
  std::string_view feature;
};

constexpr auto unserved = std::to_array<Unserved>({
    {"x-amz-copy-source-server-side-encryption", "encryption at rest"},
    {"x-amz-server-side-encryption", "encryption at rest; encrypt the disk instead"},
    {"x-amz-object-lock-", "object locks; its files are write-once already"},
    {"x-amz-tagging", "tags on objects"},
    {"x-amz-grant-", "ACLs; access is by grants"},
    {"x-amz-write-offset-bytes", "appending to objects"},
});

/// aws-chunked describes the request, not the object.
std::string without_framing(std::string_view encodings) {
  std::vector<std::string> kept;
  for (const std::string_view encoding : split(encodings, ',')) {
    if (trim(encoding) != "aws-chunked") kept.emplace_back(trim(encoding));
  }
  return join(kept, ",");
}

}  // namespace

void refuse_unserved_features(const RequestHead& request, const catalog::ObjectAddress& address) {
  for (const auto& [name, value] : request.headers) {
    if (name == "x-amz-copy-source" && !address.owner.is_in_warehouse()) {
      fail(ErrorKind::unsupported, "The header {} cannot be honoured: a table bucket has no copying of objects", name);
    }
    for (const auto& [prefix, feature] : unserved) {
      if (name.starts_with(prefix))
        fail(ErrorKind::unsupported, "The header {} cannot be honoured: Nilas has no {}", name, feature);
    }
    if (name == "x-amz-acl" && value != "private" && value != "bucket-owner-full-control") {
      fail(ErrorKind::unsupported, "The ACL {} cannot be honoured: Nilas has no ACLs; access is by grants", value);
    }
  }
}

StringMap headers_to_keep(const RequestHead& request) {
  StringMap kept;
  std::size_t size = 0;
  for (const auto& [name, sent] : request.headers) {
    if (!name.starts_with("x-amz-meta-") && !std::ranges::contains(content_headers, name)) continue;
    if (!is_utf8(sent)) refuse("The header {} is not UTF-8", name);
    size += name.size() + sent.size();
    std::string value = name == "content-encoding" ? without_framing(sent) : sent;
    if (!value.empty() || name.starts_with("x-amz-meta-")) kept.emplace(name, std::move(value));
  }
  if (size > limits::object_header_bytes)
    refuse("An object's metadata can take {} bytes at most", limits::object_header_bytes);
  return kept;
}

catalog::WriteCondition write_condition(const RequestHead& request) {
  const std::optional<std::string> wanted(request.header("if-match"));
  const std::optional<std::string> unwanted(request.header("if-none-match"));
  if (!wanted && !unwanted) return {};
  return [wanted, unwanted](const catalog::Object* existing) {
    if (wanted && existing == nullptr)
      fail(ErrorKind::no_such_object, "If-Match was sent for a key that does not exist");
    if (wanted && !http::etag_matches(*wanted, existing->content.etag)) {
      fail(ErrorKind::precondition_failed, "The If-Match condition does not hold");
    }
    if (unwanted && existing != nullptr && http::etag_matches(*unwanted, existing->content.etag)) {
      fail(ErrorKind::precondition_failed, "The If-None-Match condition does not hold: the key exists");
    }
  };
}

}  // namespace nilas::api::s3
