#include "api/exchange.h"

#include <fmt/format.h>

#include "access/audit.h"
#include "access/authenticate.h"
#include "api/metrics.h"
#include "base/log.h"
#include "base/text.h"

namespace nilas::api {
namespace {

/// HOST[:PORT] without the port that the scheme implies.
std::string_view without_default_port(std::string_view authority, bool tls) {
  const std::string_view port = tls ? ":443" : ":80";
  return authority.ends_with(port) ? authority.substr(0, authority.size() - port.size()) : authority;
}

access::AuditEntry audit_entry(const Exchange& exchange) {
  return {.who = exchange.caller.user_name,
          .access_key = exchange.caller.scope.key_id,
          .address = exchange.request.peer,
          .action = std::string(exchange.action_name()),
          .subject = exchange.subject.empty() ? exchange.request.path : exchange.subject,
          .detail = exchange.detail};
}

void audit_refusal(const Exchange& exchange, const Error& refusal) {
  try {
    access::AuditEntry entry = audit_entry(exchange);
    entry.refused = true;
    entry.detail = refusal.what();
    if (entry.access_key.empty()) entry.access_key = access::claimed_key(exchange.services.directory, exchange.request);
    exchange.catalog.store.write([&](sql::Session& session) { access::append_audit(session, entry); },
                                 storage::Durability::lazy);
  } catch (const Error& error) {
    log::at(log::Level::warning, "The audit log could not take a refusal. {}", error.what());
  }
}

log::Level log_level_of(const Exchange& exchange, const Error& error) {
  const int status = http::status_of(error.kind());
  if (status >= 500) return log::Level::error;
  // Clients meet the other refusals in the ordinary course, and strangers must not be able to fill the log.
  const bool is_notable = exchange.caller.rights && (status == 400 || status == 403 || status == 405 || status == 413);
  return is_notable ? log::Level::info : log::Level::debug;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return {error.kind(), printable(error.what())};
  } catch (const std::exception& error) {
    return {ErrorKind::internal, fmt::format("Unexpected fault: {}", printable(error.what()))};
  }
}

}  // namespace

void Exchange::require(access::Privileges needed, const access::Resource& resource) {
  subject = resource.name;
  caller.require(needed, resource);
}

std::string Exchange::endpoint() const {
  const std::string_view host = request.header("host").value_or("localhost");
  for (const std::string& url : services.settings.public_urls) {
    const bool tls = url.starts_with("https:");
    const std::string_view authority = std::string_view(url).substr(url.find("//") + 2);
    if (equals_ignoring_case(without_default_port(authority, tls), without_default_port(host, tls))) return url;
  }
  const bool tls = request.tls || request.header("x-forwarded-proto") == "https";
  return fmt::format("{}://{}", tls ? "https" : "http", printable(host));
}

void Exchange::audit_change(sql::Session& session) const {
  access::append_audit(session, audit_entry(*this));
}

access::Origin Exchange::audited() const {
  return {&caller, [this](sql::Session& session, std::string_view) { audit_change(session); }};
}

Error Exchange::failure() const {
  Error error = current_error();
  const int status = http::status_of(error.kind());
  if (status == 401 || status == 403) audit_refusal(*this, error);
  if (error.kind() == ErrorKind::corrupt) services.metrics.count_damaged_read();
  log::at(log_level_of(*this, error), "{} {} failed: {}", request.method, request.path, error.what());
  return error;
}

std::string Exchange::with_request_id(const Error& error) const {
  if (log_level_of(*this, error) == log::Level::debug) return error.what();
  // In front, since a message may end with a command to copy.
  return fmt::format("[request {}] {}", id, error.what());
}

http::Response Exchange::finish(http::Response response) const {
  services.metrics.count_request(*this, response.status);
  if (response.status == 503 || response.status == 429) response.set("Retry-After", "1");
  return response;
}

}  // namespace nilas::api
