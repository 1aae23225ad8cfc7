#include <future>

#include "api/s3/checksums.h"
#include "api/s3/errors.h"
#include "api/s3/payload.h"
#include "api/s3/version_commit.h"
#include "api/s3/write_headers.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/uploads.h"
#include "catalog/warehouse/keys.h"
#include "http/conditions.h"

namespace nilas::api::s3 {
namespace {

/// Well inside the time that clients wait for a silent server.
constexpr std::chrono::seconds patience{5};

/// All that completing needs. It may outlast the handler, so it refers to nothing of the request.
struct Completion {
  access::Caller caller;
  std::string key;
  catalog::ObjectAddress address;
  std::string upload_id;
  std::vector<catalog::ListedPart> listed;
  /// Of the object, by header name.
  StringMap checksums;
  bool composite = false;
  std::optional<std::string> size;
  catalog::WriteCondition condition;
};

std::vector<catalog::ListedPart> parse_parts(std::string_view body) {
  const pugi::xml_document document = parse_xml(body, "CompleteMultipartUpload");
  std::vector<catalog::ListedPart> listed;
  for (const pugi::xml_node element : document.document_element().children("Part")) {
    catalog::ListedPart part{parse_integer(trim(element.child_value("PartNumber"))).value_or(0),
                             to_lower(http::unquoted_etag(element.child_value("ETag")))};
    for (const ChecksumKind& kind : checksum_kinds) {
      if (const std::string_view value = element.child_value(kind.element); !value.empty())
        part.checksums.emplace(kind.header, value);
    }
    listed.push_back(std::move(part));
  }
  return listed;
}

/// The checksum of the parts' checksums; nothing when a part came without its own.
std::optional<std::string> composite_checksum(const std::string& header, std::span<const catalog::Part> parts) {
  Hasher hasher(algorithm_of(header));
  for (const catalog::Part& part : parts) {
    const auto found = part.checksums.find(header);
    if (found == part.checksums.end()) return std::nullopt;
    hasher.update(from_base64(found->second).value_or(""));
  }
  return to_base64(hasher.finish());
}

storage::StagedContent join_and_verify(catalog::Catalog& catalog, const Completion& completion, catalog::Upload& upload,
                                       const std::function<void(std::string_view)>& observe = {}) {
  const std::vector<catalog::Part> parts = catalog::choose_parts(catalog, upload, completion.listed);
  std::map<std::string, Hasher> hashers;
  for (const auto& [header, sent] : completion.checksums) {
    const std::optional<std::string> composite = composite_checksum(header, parts);
    // A client need not say again which type it chose when it began the upload.
    if (completion.composite || sent.contains('-') || sent == composite) {
      if (!composite) fail(ErrorKind::bad_part, "Not every part was uploaded with an {}", header);
      check_checksum(header, sent.substr(0, sent.find('-')), *composite);
    } else {
      hashers.try_emplace(header, algorithm_of(header));
    }
  }
  // Left empty when nobody needs the bytes, so that the store may join the parts by itself.
  std::function<void(std::string_view)> hash_all;
  if (observe || !hashers.empty()) {
    hash_all = [&](std::string_view bytes) {
      for (auto& [header, hasher] : hashers) hasher.update(bytes);
      if (observe) observe(bytes);
    };
  }
  storage::StagedContent staged =
      catalog::join_parts(catalog, upload, parts, catalog::multipart_etag(completion.listed), hash_all);
  for (auto& [header, hasher] : hashers) {
    check_checksum(header, completion.checksums.at(header), to_base64(hasher.finish()));
    upload.headers[header] = completion.checksums.at(header);
  }
  if (completion.size && parse_integer(*completion.size) != staged.content.size) {
    refuse("The parts come to {} bytes, not the {} of x-amz-mp-object-size", staged.content.size, *completion.size);
  }
  return staged;
}

XmlReply completed(const Completion& completion, std::string_view etag) {
  XmlReply reply("CompleteMultipartUploadResult", xml_namespace);
  reply.add("Bucket", completion.address.owner.name.bucket);
  reply.add("Key", completion.key);
  reply.add("ETag", quoted_etag(etag));
  return reply;
}

XmlReply complete_version(ObjectCall& call, const Completion& completion) {
  std::string bytes;
  catalog::with_parts(call.catalog(), completion.upload_id, [&] {
    std::optional<catalog::Upload> upload =
        catalog::find_upload(call.catalog(), completion.address, completion.upload_id);
    if (!upload) catalog::fail_no_such_upload();
    bytes.clear();
    join_and_verify(call.catalog(), completion, *upload, [&](std::string_view piece) {
      if (bytes.append(piece).size() > limits::metadata_bytes)
        fail(ErrorKind::too_large, "A table's metadata can have {} bytes at most", limits::metadata_bytes);
    });
  });
  // The upload stays until it lapses, so that a repeat of this request finds it.
  commit_version(call, std::move(bytes));
  return completed(completion, catalog::multipart_etag(completion.listed));
}

XmlReply complete(catalog::Catalog& catalog, const Completion& completion) {
  const catalog::ObjectAddress& address = completion.address;
  std::optional<catalog::Object> object;
  catalog::with_parts(catalog, completion.upload_id, [&] {
    if (std::optional<catalog::Upload> upload = catalog::find_upload(catalog, address, completion.upload_id)) {
      storage::StagedContent staged = join_and_verify(catalog, completion, *upload);
      object =
          catalog::complete_upload(catalog, {&completion.caller}, *upload, std::move(staged), completion.condition);
      return;
    }
    // A client whose reply was lost asks again.
    object = catalog::find_shown(catalog, completion.caller, address).transform([](catalog::ShownObject&& shown) {
      return std::move(shown.object);
    });
    if (!object || object->content.etag != catalog::multipart_etag(completion.listed)) catalog::fail_no_such_upload();
  });
  return completed(completion, object->content.etag);
}

/// As S3 does for a long one: 200 at once, white space while it works, then the result or the error.
http::Response keep_client_waiting(std::future<XmlReply> pending, std::string request_id) {
  http::Response response = http::text_response(200, "application/xml", std::string(xml_declaration));
  response.stream = [result = std::make_shared<std::future<XmlReply>>(std::move(pending)), id = std::move(request_id),
                     text = std::string()] mutable -> std::string_view {
    if (!result->valid()) return {};
    if (result->wait_for(patience) != std::future_status::ready) return " ";
    try {
      text = result->get().text();
    } catch (const Error& error) {
      log::set_request(id);
      log::at(log::Level::warning, "The upload was not completed. {}", error.what());
      text = error_document(error, id).text();
    }
    return text;
  };
  return response;
}

}  // namespace

http::Response complete_multipart_upload(ObjectCall& call) {
  const http::Request& request = call.request();
  Completion completion{
      .caller = call.exchange.caller,
      .key = call.key,
      .address = call.writable_address(),
      .upload_id = std::string(request.parameter("uploadId").value_or("")),
      .listed = parse_parts(Payload(call, limits::xml_body_bytes, Payload::ChecksumsOf::object).read_all()),
      .checksums = checksum_headers(request.headers),
      .composite = request.header("x-amz-checksum-type") == "COMPOSITE",
      .size = std::optional<std::string>(request.header("x-amz-mp-object-size")),
      .condition = write_condition(request)};
  if (is_version_key(call, completion.address)) return complete_version(call, completion).response();
  if (completion.listed.size() <= 1 && completion.checksums.empty())
    return complete(call.catalog(), completion).response();

  std::future<XmlReply> pending =
      std::async(std::launch::async, complete, std::ref(call.catalog()), std::move(completion));
  if (pending.wait_for(patience) == std::future_status::ready) return pending.get().response();
  return keep_client_waiting(std::move(pending), call.exchange.id);
}

}  // namespace nilas::api::s3
