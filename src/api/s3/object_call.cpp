#include "api/s3/object_call.h"

#include "base/text.h"
#include "catalog/space.h"
#include "catalog/warehouse/keys.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::s3 {

std::optional<catalog::ObjectAddress> ObjectCall::locate(std::string_view any_key, access::Privilege privilege) const {
  std::optional<catalog::ObjectAddress> address = catalog::locate_object(catalog(), bucket, any_key);
  if (address) {
    exchange.subject = address->owner.name.spelled();
    catalog::require_file_access(exchange.caller, privilege, address->owner);
  } else if (catalog::get_bucket(catalog(), bucket).kind == catalog::BucketKind::warehouse) {
    address = catalog::find_loose_owner(catalog(), bucket).transform([&](catalog::Entry&& owner) {
      return catalog::ObjectAddress{std::move(owner), std::string(any_key)};
    });
  }
  return address;
}

catalog::ObjectAddress ObjectCall::writable_address() const {
  std::optional<catalog::ObjectAddress> address = locate(key, access::Privilege::update);
  if (address && address->owner.state == catalog::EntryState::loose) {
    catalog::require_loose_write(catalog(), exchange.caller, *address);
  } else if (address && address->owner.is_in_warehouse() && key == address->owner.prefix) {
    refuse("The key {} is the folder of {}", key, address->owner.name.spelled());
  } else if (!address || key == address->owner.prefix) {
    fail(ErrorKind::forbidden,
         "s3://{}/{} lies in no table. A table bucket holds only the files of its tables, each under the location that "
         "the catalog gave it.",
         bucket, key);
  }
  // A size past the limit gets a refusal of its own.
  const std::int64_t size = request().content_length.value_or(0);
  catalog::require_room_for_file(catalog(), size > limits::put_bytes ? 0 : size);
  exchange.services.traffic.note_upload(address->owner, address->path);
  return std::move(*address);
}

void check_key(std::string_view key) {
  if (key.size() > limits::key_bytes) refuse("The key has {} bytes; the limit is {}", key.size(), limits::key_bytes);
  if (!is_utf8(key)) refuse("The key is not UTF-8");
}

void fail_no_such_key(std::string_view key) {
  fail(ErrorKind::no_such_object, "The key {} does not exist", key);
}

bool is_hadoop(const RequestHead& request) {
  return request.header("user-agent").value_or("").contains("Hadoop");
}

std::string quoted_etag(std::string_view etag) {
  return '"' + std::string(etag) + '"';
}

}  // namespace nilas::api::s3
