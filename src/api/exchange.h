#pragma once

#include <chrono>

#include "access/directory.h"
#include "catalog/catalog.h"
#include "http/message.h"

namespace nilas::catalog {
class CommitLine;
}

namespace nilas::maintenance {
class Scheduler;
class Traffic;
class Worker;
}  // namespace nilas::maintenance

namespace nilas::api {

class Metrics;

/// Any region is accepted in a signature; this one is given to clients that need to be told one.
inline constexpr std::string_view default_region = "us-east-1";

struct HiveSettings {
  /// The protocol has no passwords, so every call is this user's.
  std::string user;
  /// A warehouse bucket, whose namespaces are the databases. Neither need exist yet.
  std::string bucket;
  std::string port;
};

struct Settings {
  /// SCHEME://HOST[:PORT] of each address that clients use, when a proxy hides it.
  std::vector<std::string> public_urls;
  /// The least time that a vended credential has left when it is given out.
  std::int64_t vended_ms = 12 * hour_ms;
  std::optional<HiveSettings> hive;
};

/// All that a protocol can call on.
struct Services {
  catalog::Catalog& catalog;
  catalog::CommitLine& commits;
  access::Directory& directory;
  maintenance::Scheduler& scheduler;
  maintenance::Traffic& traffic;
  const maintenance::Worker& worker;
  Metrics& metrics;
  Settings settings;
};

/// One request, of any protocol, on its way through the server.
struct Exchange {
  Services& services;
  catalog::Catalog& catalog;
  http::Request& request;
  /// Clients see it in the reply, and the log has it beside any fault.
  std::string id;
  /// Its `rights` are null until the request is authenticated.
  access::Caller caller;

  /// What the audit log is to say.
  std::string_view action;
  std::string subject;
  std::string detail;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  [[nodiscard]] std::string_view action_name() const { return action.empty() ? "Unknown" : action; }

  /// Throws `forbidden` unless the caller holds all of `needed`. The resource becomes the subject.
  void require(access::Privileges needed, const access::Resource& resource);

  /// SCHEME://HOST[:PORT] as this client reaches the server.
  [[nodiscard]] std::string endpoint() const;

  /// Tells clients apart, as far as the server can: by key and address.
  [[nodiscard]] std::string client() const { return caller.scope.key_id + ' ' + request.peer; }

  /// Adds this request to the audit log, as a step of the transaction that makes its change.
  void audit_change(sql::Session& session) const;
  /// For the catalog's functions: the caller, and that step.
  [[nodiscard]] access::Origin audited() const;
  /// Call it while handling an exception. Gives that as an error fit to send, having logged a fault of the server or
  /// audited a refusal of access.
  [[nodiscard]] Error failure() const;
  /// The error's message, with the request's id when the log has a line about it.
  [[nodiscard]] std::string with_request_id(const Error& error) const;
  /// Every reply passes through here, to be counted and given the headers that all protocols share.
  [[nodiscard]] http::Response finish(http::Response response) const;
};

}  // namespace nilas::api
