#include "remote/s3_operations.h"

#include <algorithm>
#include <ranges>
#include <sstream>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "base/digest.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"

namespace nilas::remote {
namespace {

pugi::xml_document ask_xml(S3Client& client, const S3Call& call) {
  const std::string text = client.ask(call);
  pugi::xml_document document;
  document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  return document;
}

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream out;
  document.print(out, "", pugi::format_raw);
  return std::move(out).str();
}

/// 2027-01-02T14:45:23.120Z, to the second after it. A time that cannot be read counts as now.
std::int64_t time_of(std::string text) {
  std::erase_if(text, [](char c) { return c == '-' || c == ':'; });
  constexpr std::size_t to_the_second = 15;
  return parse_compact_time(text.substr(0, to_the_second) + 'Z').value_or(now_ms()) + second_ms;
}

/// A service that has real folders, as SeaweedFS does, lists one that has been emptied.
bool is_empty_folder(S3Client& client, const S3Address& folder) {
  const pugi::xml_document document = ask_xml(
      client, {.address = {folder.bucket},
               .query = {{"list-type", "2"}, {"encoding-type", "url"}, {"max-keys", "1"}, {"prefix", folder.key}}});
  const pugi::xml_node page = document.document_element();
  return !page.child("Contents") && !page.child("IsTruncated").text().as_bool();
}

}  // namespace

std::optional<Reply> head_object(S3Client& client, const S3Address& address) {
  try {
    return client.send({"HEAD", address});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_such_object) throw;
    return std::nullopt;
  }
}

void list_objects(S3Client& client, const S3Address& prefix, std::string_view delimiter,
                  const std::function<void(S3Listed)>& visit) {
  for (std::string token;;) {
    S3Call call{.address = {prefix.bucket},
                .query = {{"list-type", "2"}, {"encoding-type", "url"}, {"prefix", prefix.key}}};
    if (!delimiter.empty()) call.query.emplace_back("delimiter", delimiter);
    if (!token.empty()) call.query.emplace_back("continuation-token", token);
    const pugi::xml_document document = ask_xml(client, call);
    const pugi::xml_node page = document.document_element();
    const bool is_encoded = std::string_view(page.child_value("EncodingType")) == "url";
    const auto key_of = [&](const char* text) { return is_encoded ? form_decode(text) : std::string(text); };
    for (const pugi::xml_node item : page.children("Contents"))
      visit({key_of(item.child_value("Key")), item.child("Size").text().as_llong(),
             time_of(item.child_value("LastModified"))});
    for (const pugi::xml_node item : page.children("CommonPrefixes")) visit({key_of(item.child_value("Prefix"))});
    // A page may be short, or empty, and yet not the last.
    if (!page.child("IsTruncated").text().as_bool()) return;
    if (std::exchange(token, page.child_value("NextContinuationToken")) == token)
      fail(ErrorKind::internal, "The S3 service gave no way to go on listing s3://{}/{}", prefix.bucket, prefix.key);
  }
}

std::vector<std::string> names_in(S3Client& client, const S3Address& folder) {
  std::vector<std::string> names;
  list_objects(client, folder, "/", [&](const S3Listed& item) {
    const std::string name = item.key.substr(folder.key.size());
    if (name.empty() || (name.ends_with('/') && is_empty_folder(client, {folder.bucket, item.key}))) return;
    names.push_back(name.substr(0, name.find('/')));
  });
  return names;
}

std::optional<std::int64_t> size_of(S3Client& client, const S3Address& address) {
  return head_object(client, address).and_then([](const Reply& reply) {
    return parse_integer(reply.header("content-length").value_or(""));
  });
}

void delete_objects(S3Client& client, const std::string& bucket, std::span<const std::string> keys) {
  if (keys.size() == 1) {
    client.send({"DELETE", {bucket, keys.front()}});
    return;
  }
  for (const auto some : std::views::chunk(keys, limits::keys_per_delete)) {
    pugi::xml_document request;
    pugi::xml_node root = request.append_child("Delete");
    root.append_child("Quiet").text() = true;
    for (const std::string& key : some) root.append_child("Object").append_child("Key").text() = key.c_str();
    const std::string body = xml_text(request);
    const pugi::xml_document reply = ask_xml(
        client, {"POST", {bucket}, {{"delete", ""}}, {{"Content-MD5", to_base64(digest(Algorithm::md5, body))}}, body});
    // Alone, each gets its retries, or an error that names the cause.
    for (const pugi::xml_node failed : reply.document_element().children("Error"))
      client.send({"DELETE", {bucket, failed.child_value("Key")}});
  }
}

void abort_uploads(S3Client& client, const S3Address& prefix, std::int64_t begun_before_ms) {
  // One page is enough: there are seldom any, and the next call sees more.
  const pugi::xml_document reply =
      ask_xml(client, {.address = {prefix.bucket}, .query = {{"uploads", ""}, {"prefix", prefix.key}}});
  for (const pugi::xml_node upload : reply.document_element().children("Upload")) {
    const std::string key = upload.child_value("Key");
    if (key.starts_with(prefix.key) && time_of(upload.child_value("Initiated")) < begun_before_ms)
      client.send({"DELETE", {prefix.bucket, key}, {{"uploadId", upload.child_value("UploadId")}}});
  }
}

Headers::value_type copy_source(const S3Address& source) {
  return {"x-amz-copy-source", percent_encode_path(fmt::format("/{}/{}", source.bucket, source.key))};
}

S3Upload::S3Upload(S3Client& client, S3Address address, Headers headers)
    : client_(client),
      address_(std::move(address)),
      id_(ask_xml(client, {"POST", address_, {{"uploads", ""}}, std::move(headers)})
              .document_element()
              .child_value("UploadId")) {}

S3Upload::~S3Upload() {
  try {
    if (!id_.empty()) client_.send({"DELETE", address_, {{"uploadId", id_}}});
  } catch (const Error& error) {
    log::at(log::Level::debug, "An unfinished upload stays for now. {}", error.what());
  }
}

std::string S3Upload::put_part(std::size_t number, S3Call call) const {
  std::tie(call.method, call.address) = std::tuple("PUT", address_);
  call.query = {{"partNumber", std::to_string(number)}, {"uploadId", id_}};
  return client_.send(call).header("etag").value_or("");
}

std::string S3Upload::copy_part(std::size_t number, const S3Address& source, std::int64_t offset,
                                std::int64_t length) const {
  const S3Call call{
      "PUT",
      address_,
      {{"partNumber", std::to_string(number)}, {"uploadId", id_}},
      {copy_source(source), {"x-amz-copy-source-range", fmt::format("bytes={}-{}", offset, offset + length - 1)}}};
  return ask_xml(client_, call).document_element().child_value("ETag");
}

void S3Upload::complete(std::span<const std::string> etags, std::int64_t size) {
  pugi::xml_document request;
  pugi::xml_node root = request.append_child("CompleteMultipartUpload");
  for (std::size_t number = 0; const std::string& etag : etags) {
    pugi::xml_node part = root.append_child("Part");
    part.append_child("PartNumber").text() = ++number;
    part.append_child("ETag").text() = etag.c_str();
  }
  try {
    client_.ask({"POST", address_, {{"uploadId", id_}}, {{"Content-Type", "application/xml"}}, xml_text(request)});
  } catch (const Error& error) {
    // An earlier try may have completed it, and lost its answer.
    if (error.kind() != ErrorKind::no_such_upload || size_of(client_, address_) != size) throw;
  }
  id_.clear();
}

}  // namespace nilas::remote
