#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/metadata_reply.h"
#include "api/iceberg_rest/protocol.h"
#include "api/idempotency.h"
#include "base/text.h"
#include "catalog/commit.h"
#include "catalog/commit_line.h"
#include "catalog/entry_rows.h"
#include "catalog/space.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::iceberg_rest {
namespace {

/// The names of the updates, for the audit log.
std::string actions_of(const json::array& updates) {
  std::vector<std::string> actions;
  for (const json::value& update : updates)
    actions.push_back(JsonFields(update, "an update").required<std::string>("action"));
  return join(actions, ", ");
}

catalog::TableChange authorized_change(Call& call, const catalog::EntryName& name, JsonFields& fields) {
  const json::array& updates = fields.elements("updates");
  if (fields.find("updates") == nullptr) refuse("A commit needs 'updates'");
  catalog::TableChange change{.requirements = iceberg::parse_table_requirements(fields.elements("requirements")),
                              .updates = iceberg::parse_table_updates(updates)};
  call.detail = actions_of(updates);
  catalog::require_room_for_commit(call.catalog);
  if (iceberg::asserts_create(change.requirements)) {
    const catalog::Namespace space = catalog::get_namespace(call.catalog, name.bucket, name.levels);
    call.require({access::Privilege::create_table}, space.resource());
    call.subject = name.spelled();
    change.table = catalog::reservation_for(call.catalog, call.caller, space, name.name, change.updates);
  } else {
    change.table = catalog::get_entry(call.catalog, catalog::EntryKind::table, name);
    call.require(catalog::privileges_for(change.updates), change.table.resource());
  }
  return change;
}

http::Response commit_table(Call& call) {
  JsonFields fields = call.fields();
  const catalog::TableChange change = authorized_change(call, name_in_path(call, catalog::EntryKind::table), fields);
  catalog::Loaded committed =
      call.services.commits.in_turn(call.catalog, change, call.request.header("user-agent").value_or(""),
                                    [&] { return catalog::commit_table(call.catalog, call.origin, change); });
  return metadata_reply(call.services.traffic.after_commit(std::move(committed), change.updates, call.client()));
}

http::Response replay_commit(Call& call, std::string_view id) {
  return metadata_reply(catalog::load(call.catalog, entry_of_receipt(call, catalog::EntryKind::table, id)));
}

http::Response commit_transaction(Call& call) {
  const auto requests = call.fields().required<json::array>("table-changes");
  if (requests.size() > limits::tables_per_transaction) {
    refuse("A transaction can hold {} table changes at most", limits::tables_per_transaction);
  }
  catalog::get_bucket(call.catalog, bucket_name(call));
  if (requests.empty()) return no_content();

  std::vector<catalog::TableChange> changes;
  std::vector<std::pair<std::string, std::string>> audited;
  for (const json::value& request : requests) {
    JsonFields fields(request, "a table change");
    changes.push_back(authorized_change(call, parse_identifier(call, fields.at("identifier")), fields));
    audited.emplace_back(call.subject, call.detail);
  }
  // Each table gets an entry in the audit log; the origin makes the last one's.
  const access::Origin origin{&call.caller, [&](sql::Session& session, std::string_view result) {
                                for (const auto& entry : audited) {
                                  std::tie(call.subject, call.detail) = entry;
                                  if (&entry != &audited.back()) call.audit_change(session);
                                }
                                call.origin.record(session, result);
                              }};
  catalog::commit_tables(call.catalog, origin, changes);
  for (const catalog::TableChange& change : changes)
    call.services.traffic.after_commit({change.table}, change.updates, call.client());
  return no_content();
}

}  // namespace

std::vector<Route> commit_routes() {
  return {
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}", "CommitTable", commit_table, replay_commit},
      {"POST", "/v1/{prefix}/transactions/commit", "CommitTransaction", commit_transaction, replay_no_content},
  };
}

}  // namespace nilas::api::iceberg_rest
