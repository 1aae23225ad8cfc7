#include "api/s3/errors.h"
#include "api/s3/payload.h"
#include "api/s3/write_headers.h"
#include "catalog/lifecycle.h"
#include "catalog/warehouse/deletes.h"
#include "catalog/warehouse/keys.h"
#include "catalog/warehouse/versions.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::s3 {
namespace {

/// The deletes of one request, in a bucket of either kind.
class Deletes {
 public:
  explicit Deletes(const ObjectCall& call) : call_(call), in_warehouse_(call.catalog(), call.exchange.caller) {}

  /// Throws `forbidden`, and then leaves the key out.
  void add(catalog::ObjectAddress address) {
    call_.exchange.services.traffic.note_delete(address.owner, address.path);
    if (!address.owner.is_in_warehouse()) {
      others_.push_back(std::move(address));
      return;
    }
    in_warehouse_.add(address);
    if (address.path == catalog::version_hint_path)
      catalog::note_hint_deleted(call_.catalog(), address.owner, call_.exchange.client());
  }

  void apply() {
    if (!others_.empty()) catalog::delete_objects(call_.catalog(), others_);
    in_warehouse_.apply([&](const catalog::Entry& table) {
      call_.exchange.action = "DropTable";
      call_.exchange.subject = table.name.spelled();
      try {
        catalog::drop_entry(call_.catalog(), call_.exchange.audited(), table);
      } catch (const Error& error) {
        // A client deletes a folder with several requests at once.
        if (error.kind() != ErrorKind::no_such_table) throw;
      }
    });
  }

 private:
  const ObjectCall& call_;
  catalog::WarehouseDeletes in_warehouse_;
  std::vector<catalog::ObjectAddress> others_;
};

}  // namespace

http::Response delete_object(ObjectCall& call) {
  const std::optional<catalog::ObjectAddress> address = call.locate(call.key, access::Privilege::update);
  if (const catalog::WriteCondition condition = write_condition(call.request())) {
    const auto shown = address ? catalog::find_shown(call.catalog(), call.exchange.caller, *address) : std::nullopt;
    condition(shown ? &shown->object : nullptr);
  }
  if (!address) return {.status = 204};
  // Never in a batch: Hadoop's S3 client sends one with the marker of every folder around each file that it writes.
  if (const std::optional<catalog::Namespace> space = catalog::empty_namespace_at(call.catalog(), *address)) {
    call.exchange.action = "DropNamespace";
    call.exchange.require({access::Privilege::drop}, space->resource());
    catalog::drop_namespace(call.catalog(), call.exchange.audited(), *space);
  }
  Deletes deletes(call);
  deletes.add(*address);
  deletes.apply();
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
  Deletes deletes(call);
  std::optional<Error> first_refusal;
  for (const pugi::xml_node object : objects) {
    const std::string_view key = object.child_value("Key");
    check_key(key);
    try {
      if (auto address = call.locate(key, access::Privilege::update)) deletes.add(std::move(*address));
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
  deletes.apply();
  return reply.response();
}

}  // namespace nilas::api::s3
