#include "api/idempotency.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "base/ids.h"
#include "base/text.h"
#include "catalog/receipts.h"

namespace nilas::api {
namespace {

/// Access and the connection can change between two tries; the other 4xx answers are final.
bool is_final(const Error& error) {
  const int status = http::status_of(error.kind());
  return status < 500 && status != 401 && status != 403 && error.kind() != ErrorKind::timed_out &&
         error.kind() != ErrorKind::incomplete_body;
}

std::string fingerprint_of(Call& call) {
  std::string text = fmt::format("{} {}", call.action, sha256_hex(call.body()));
  for (const auto& [name, value] : call.captures) text += fmt::format(" {}", percent_encode(form_decode(value)));
  return sha256_hex(text);
}

http::Response replay(Call& call, const Route& route, const catalog::Receipt& receipt, std::string_view fingerprint) {
  if (receipt.fingerprint != fingerprint) refuse("This Idempotency-Key was used for a different request");
  if (!receipt.refusal_status) return route.replay(call, receipt.result);
  return http::text_response(static_cast<int>(*receipt.refusal_status), "application/json", receipt.result);
}

}  // namespace

http::Response handle_once(Call& call, const Protocol& protocol, const Route& route) {
  const std::optional<std::string_view> header = call.request.header("idempotency-key");
  if (!header) return route.handle(call);
  if (!is_uuid(*header)) refuse("The Idempotency-Key header must be a UUID");
  const catalog::ReceiptKey key{call.caller.user_id, to_lower(*header)};
  const std::string fingerprint = fingerprint_of(call);

  const catalog::NamedLock lock(call.catalog, key.user_id + key.key);
  if (const auto receipt = catalog::find_receipt(call.catalog, key)) return replay(call, route, *receipt, fingerprint);
  call.origin.record = [&, audit = call.origin.record](sql::Session& session, std::string_view result) {
    catalog::store_receipt(session, key, {.fingerprint = fingerprint, .result = std::string(result)});
    audit(session, result);
  };
  try {
    return route.handle(call);
  } catch (const Error& error) {
    if (!is_final(error)) throw;
    // The same request may have ended meanwhile on another server.
    if (const auto receipt = catalog::find_receipt(call.catalog, key))
      return replay(call, route, *receipt, fingerprint);
    http::Response refusal = protocol.render_error(call, call.failure());
    call.catalog.store.write([&](sql::Session& session) {
      catalog::store_receipt(session, key, {fingerprint, refusal.status, *refusal.pieces.at(0)});
    });
    return refusal;
  }
}

http::Response replay_no_content(Call& /*call*/, std::string_view /*result*/) {
  return no_content();
}

}  // namespace nilas::api
