#include "api/iceberg_rest/entry_operations.h"
#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/metadata_reply.h"
#include "api/iceberg_rest/protocol.h"
#include "api/idempotency.h"
#include "catalog/create.h"
#include "catalog/view_commit.h"

namespace nilas::api::iceberg_rest {
namespace {

using access::Privilege;
constexpr catalog::EntryKind view_kind = catalog::EntryKind::view;

http::Response create_view(Call& call) {
  const auto name = call.fields().required<std::string>("name");
  const catalog::Namespace space = authorized_for_new(call, view_kind, name);
  return load_reply(
      call, catalog::create_view(call.catalog, call.origin, space, name, iceberg::parse_view_definition(call.json()),
                                 call.fields().optional<std::string>("location").value_or("")));
}

http::Response load_view(Call& call) {
  return load_reply(call, catalog::load(call.catalog, authorized_entry(call, view_kind, {Privilege::select})));
}

http::Response replace_view(Call& call) {
  const catalog::Entry view = authorized_entry(call, view_kind, {Privilege::select, Privilege::alter});
  JsonFields fields = call.fields();
  const auto requirements = iceberg::parse_view_requirements(fields.elements("requirements"));
  return load_reply(call, catalog::commit_view(call.catalog, call.origin, view, requirements,
                                               iceberg::parse_view_updates(fields.required<json::array>("updates"))));
}

}  // namespace

std::vector<Route> view_routes() {
  constexpr std::string_view all = "/v1/{prefix}/namespaces/{namespace}/views";
  constexpr std::string_view one = "/v1/{prefix}/namespaces/{namespace}/views/{view}";
  return {
      {"GET", one, "LoadView", load_view},
      {"HEAD", one, "ViewExists", Views::exists},
      {"POST", one, "ReplaceView", replace_view, Views::replay_load},
      {"DELETE", one, "DropView", Views::drop, replay_no_content},
      {"GET", all, "ListViews", Views::list},
      {"POST", all, "CreateView", create_view, Views::replay_load},
      {"POST", "/v1/{prefix}/views/rename", "RenameView", Views::rename, replay_no_content},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/register-view", "RegisterView", Views::register_existing,
       Views::replay_load},
  };
}

}  // namespace nilas::api::iceberg_rest
