#include "api/iceberg_rest/metadata_reply.h"

#include <fmt/format.h>

#include "api/iceberg_rest/storage_access.h"
#include "base/digest.h"

namespace nilas::api::iceberg_rest {

using iceberg::SnapshotSelection;

http::Response metadata_reply(const catalog::Loaded& loaded, const json::object& more, SnapshotSelection selection) {
  const bool staged = loaded.metadata->path().empty();
  http::Response response =
      http::text_response(200, "application/json",
                          staged ? R"({"metadata":)"
                                 : fmt::format(R"({{"metadata-location":{},"metadata":)",
                                               to_text(json::value(loaded.entry.metadata_location()))));
  if (selection == SnapshotSelection::all) {
    response.pieces.emplace_back(loaded.metadata, &loaded.metadata->text());
  } else {
    response.append(iceberg::serialize(loaded.metadata->table(), selection));
  }
  response.append(more.empty() ? "}" : to_text(more).replace(0, 1, ","));
  return response;
}

http::Response load_reply(const Call& call, const catalog::Loaded& loaded, SnapshotSelection selection) {
  if (loaded.entry.kind == catalog::EntryKind::view) return metadata_reply(loaded, {{"config", json::object()}});
  // Before the credentials: should a period end in between, the tag is the older one and is only missed.
  const std::string etag = load_etag(call, loaded.entry, selection);
  http::Response response = metadata_reply(loaded, storage_access(call, loaded.entry), selection);
  if (!loaded.metadata->path().empty()) response.set("ETag", etag);
  response.set("Cache-Control", "private, no-cache");
  return response;
}

std::string load_etag(const Call& call, const catalog::Entry& table, SnapshotSelection selection) {
  const access::Scope& scope = call.caller.scope;
  const std::int64_t session_end =
      call.caller.kind == access::CredentialKind::session ? scope.expires_ms.value_or(0) : 0;
  const std::string facts =
      fmt::format("{} {} {} {} {} {} {} {}", table.id, table.metadata_path, std::to_underlying(selection), scope.key_id,
                  scope.role_id, session_end, vended_expiry_ms(call), call.endpoint());
  return '"' + sha256_hex(facts).substr(0, 32) + '"';
}

}  // namespace nilas::api::iceberg_rest
