#include "api/s3/errors.h"
#include "api/s3/payload.h"
#include "api/s3/write_headers.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::s3 {
namespace {

void remove(const ObjectCall& call, std::span<const catalog::ObjectAddress> addresses) {
  catalog::delete_objects(call.catalog(), addresses);
  for (const auto& [owner, path] : addresses) call.exchange.services.traffic.note_delete(owner, path);
}

}  // namespace

http::Response delete_object(ObjectCall& call) {
  const std::optional<catalog::ObjectAddress> address = call.locate(call.key, access::Privilege::update);
  if (const catalog::WriteCondition condition = write_condition(call.request())) {
    const auto object = address ? catalog::find_object(call.catalog(), address->owner, address->path) : std::nullopt;
    condition(object ? &*object : nullptr);
  }
  if (address) remove(call, {&*address, 1});
  return {.status = 204};
}

http::Response delete_objects(ObjectCall& call) {
  catalog::get_bucket(call.catalog(), call.bucket);
  const pugi::xml_document document = parse_xml(Payload(call, limits::xml_body_bytes).read_all(), "Delete");
  const auto objects = document.document_element().children("Object");
  const auto count = std::distance(objects.begin(), objects.end());
  if (count == 0 || std::cmp_greater(count, limits::keys_per_delete)) {
    refuse("One request can delete 1 to {} keys, not {}", limits::keys_per_delete, count);
  }
  const bool quiet = document.document_element().child("Quiet").text().as_bool();

  const XmlReply reply("DeleteResult", xml_namespace);
  std::vector<catalog::ObjectAddress> addresses;
  std::optional<Error> first_refusal;
  for (const pugi::xml_node object : objects) {
    const std::string_view key = object.child_value("Key");
    check_key(key);
    try {
      if (auto address = call.locate(key, access::Privilege::update)) addresses.push_back(std::move(*address));
      if (!quiet) add_element(reply.root().append_child("Deleted"), "Key", key);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::forbidden) throw;
      if (!first_refusal) first_refusal = call.exchange.failure();
      const pugi::xml_node refusal = reply.root().append_child("Error");
      add_element(refusal, "Key", key);
      add_element(refusal, "Code", error_code(error.kind()));
      add_element(refusal, "Message", error.what());
    }
  }
  if (!addresses.empty()) remove(call, addresses);
  return reply.response();
}

}  // namespace nilas::api::s3
