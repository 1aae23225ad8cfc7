#include "api/s3tables/protocol.h"
#include "api/s3tables/resources.h"
#include "catalog/entry_rows.h"
#include "catalog/tags.h"

namespace nilas::api::s3tables {
namespace {

using access::Privilege;

/// A bucket or a table.
struct Tagged {
  std::string id;
  /// Throws if it has gone since, so that no tag outlives it.
  std::function<void(sql::Session&)> confirm;
};

Tagged authorized_resource(Call& call, Privilege needed) {
  if (const std::optional<Arn> arn = named_arn(call); arn && !arn->table_id.empty()) {
    const catalog::Entry table = authorized_table(call, {needed});
    return {table.id, [table](sql::Session& session) { catalog::reread(session, table); }};
  }
  const catalog::Bucket bucket = named_bucket(call);
  call.require({needed}, bucket.resource());
  return {bucket.id, [bucket](sql::Session& session) { catalog::confirm_bucket(session, bucket); }};
}

void change_tags(Call& call, const std::function<void(sql::Session&, std::string_view id)>& change) {
  const Tagged resource = authorized_resource(call, Privilege::alter);
  call.catalog.store.write([&](sql::Session& session) {
    resource.confirm(session);
    change(session, resource.id);
    call.origin.record(session, resource.id);
  });
}

http::Response tag(Call& call) {
  const auto tags = call.fields().required<StringMap>("tags");
  change_tags(call, [&](sql::Session& session, std::string_view id) { catalog::add_tags(session, id, tags); });
  return json_response(json::object());
}

http::Response untag(Call& call) {
  change_tags(call, [&](sql::Session& session, std::string_view id) {
    for (const auto& [parameter, name] : call.request.query) {
      if (parameter == "tagKeys") catalog::remove_tag(session, id, name);
    }
  });
  return no_content();
}

http::Response list_tags(Call& call) {
  const std::string id = authorized_resource(call, Privilege::describe).id;
  const StringMap tags = call.catalog.store.read([&](sql::Session& session) { return catalog::tags_of(session, id); });
  return json_response({{"tags", to_json(tags)}});
}

}  // namespace

std::vector<Route> tag_routes() {
  return {
      {"POST", "/tag/{arn}", "TagResource", tag},
      {"DELETE", "/tag/{arn}", "UntagResource", untag},
      {"GET", "/tag/{arn}", "ListTagsForResource", list_tags},
  };
}

}  // namespace nilas::api::s3tables
