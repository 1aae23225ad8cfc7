#include "api/hive/metastore.h"

#include "api/hive/call.h"
#include "base/ids.h"
#include "base/log.h"
#include "catalog/warehouse/hive_locks.h"

namespace nilas::api::hive {
namespace {

using Names = std::vector<std::string>;
using Text = const std::string&;

/// The protocol's exception for an error, or null.
template <typename Exception>
std::exception_ptr as(ErrorKind kind, const std::string& message) {
  using enum ErrorKind;
  bool fits = true;
  if constexpr (std::same_as<Exception, wire::NoSuchObject>) {
    fits = kind == no_such_namespace || kind == no_such_table || kind == no_such_view || kind == not_found;
  } else if constexpr (std::same_as<Exception, wire::AlreadyExists>) {
    fits = kind == already_exists;
  } else if constexpr (!std::same_as<Exception, wire::Failure>) {
    fits = kind == invalid || kind == not_empty || kind == no_such_namespace || kind == no_such_table;
  }
  Exception exception;
  exception.message = message;
  return fits ? std::make_exception_ptr(exception) : nullptr;
}

/// The one filter that Iceberg sends: hive_filter_field_params__table_type like "ICEBERG".
std::string type_in_filter(std::string_view filter) {
  const std::size_t start = filter.find('"');
  if (!filter.starts_with("hive_filter_field_params__table_type ") || !filter.ends_with('"') ||
      start + 2 >= filter.size())
    refuse("Tables can be filtered by table_type only");
  return std::string(filter.substr(start + 1, filter.size() - start - 2));
}

class Metastore final : public wire::MetastoreIf {
 public:
  Metastore(Services& services, std::string peer) : services_(services), peer_(std::move(peer)) {}

  void set_ugi(Names& reply, Text user, const Names& groups) override {
    reply = groups;
    reply.push_back(user);
  }
  void shutdown() override {}

  void create_database(const wire::Database& database) override {
    run<wire::AlreadyExists, wire::InvalidObject, wire::Failure>(
        "CreateNamespace", [&](Call& call) { hive::create_database(call, database); });
  }
  void get_database(wire::Database& reply, Text name) override {
    run<wire::NoSuchObject, wire::Failure>("LoadNamespace",
                                           [&](Call& call) { reply = hive::get_database(call, name); });
  }
  void get_all_databases(Names& reply) override { get_databases(reply, "*"); }
  void get_databases(Names& reply, Text pattern) override {
    run<wire::Failure>("ListNamespaces", [&](Call& call) { reply = list_databases(call, pattern); });
  }
  void alter_database(Text name, const wire::Database& database) override {
    run<wire::NoSuchObject, wire::Failure>("UpdateNamespaceProperties",
                                           [&](Call& call) { hive::alter_database(call, name, database); });
  }
  void drop_database(Text name, bool cascade) override {
    run<wire::NoSuchObject, wire::InvalidOperation, wire::Failure>(
        "DropNamespace", [&](Call& call) { hive::drop_database(call, name, cascade); });
  }

  void get_table(wire::Table& reply, Text database, Text name) override {
    run<wire::NoSuchObject, wire::Failure>("LoadTable",
                                           [&](Call& call) { reply = hive::get_table(call, database, name); });
  }
  void get_table_req(wire::TableReply& reply, const wire::TableRequest& request) override {
    get_table(reply.table, request.database, request.name);
  }
  void get_table_objects_by_name(std::vector<wire::Table>& reply, Text database, const Names& names) override {
    run("ListTables", [&](Call& call) { reply = hive::get_tables(call, database, names); });
  }
  void get_table_objects_by_name_req(wire::TablesReply& reply, const wire::TablesRequest& request) override {
    run<wire::NoSuchObject, wire::Failure>(
        "ListTables", [&](Call& call) { reply.tables = hive::get_tables(call, request.database, request.names); });
  }
  void get_all_tables(Names& reply, Text database) override { get_tables(reply, database, "*"); }
  void get_tables(Names& reply, Text database, Text pattern) override {
    get_tables_by_type(reply, database, pattern, "");
  }
  void get_tables_by_type(Names& reply, Text database, Text pattern, Text type) override {
    run<wire::Failure>("ListTables", [&](Call& call) {
      // As in Hive, a database that does not exist has none.
      if (!list_databases(call, database).empty()) reply = list_tables(call, database, pattern, type);
    });
  }
  void get_table_names_by_filter(Names& reply, Text database, Text filter) override {
    run<wire::NoSuchObject, wire::InvalidOperation, wire::Failure>(
        "ListTables", [&](Call& call) { reply = list_tables(call, database, "*", type_in_filter(filter)); });
  }

  void create_table(const wire::Table& table) override {
    run<wire::AlreadyExists, wire::InvalidObject, wire::Failure>("CreateTable",
                                                                 [&](Call& call) { hive::create_table(call, table); });
  }
  void create_table_with_environment_context(const wire::Table& table) override { create_table(table); }
  void alter_table(Text database, Text name, const wire::Table& table) override {
    run<wire::InvalidOperation, wire::Failure>("CommitTable",
                                               [&](Call& call) { hive::alter_table(call, database, name, table); });
  }
  void alter_table_with_environment_context(Text database, Text name, const wire::Table& table) override {
    alter_table(database, name, table);
  }
  void drop_table(Text database, Text name) override {
    run<wire::NoSuchObject, wire::Failure>("DropTable", [&](Call& call) { hive::drop_table(call, database, name); });
  }
  void drop_table_with_environment_context(Text database, Text name) override { drop_table(database, name); }

  void lock(wire::LockReply& reply, const wire::LockRequest& request) override {
    run("Lock", [&](Call& call) { reply = request_lock(call, request); });
  }
  void check_lock(wire::LockReply& reply, const wire::LockId& lock) override {
    run<wire::NoSuchObject>("CheckLock", [&](Call& call) { reply = hive::check_lock(call, lock.id); });
  }
  void heartbeat(const wire::LockId& lock) override {
    run<wire::NoSuchObject>("CheckLock", [&](Call& call) { catalog::await_hive_lock(call.catalog, lock.id, 0); });
  }
  void unlock(const wire::LockId& lock) override {
    run<wire::NoSuchObject>("Unlock", [&](Call& call) { catalog::release_hive_lock(call.catalog, lock.id); });
  }
  void show_locks(wire::LocksReply& reply, const wire::LocksRequest& request) override {
    run("ShowLocks", [&](Call& call) { reply = hive::show_locks(call, request); });
  }

 private:
  void admit(Call& call) const {
    const HiveSettings& settings = *services_.settings.hive;
    call.caller = services_.directory.admit_user(settings.user);
    const std::optional<catalog::Bucket> bucket = catalog::find_bucket(call.catalog, settings.bucket);
    if (!bucket || bucket->kind != catalog::BucketKind::warehouse) {
      fail(ErrorKind::no_such_bucket,
           "This metastore serves {0}, and there is no such warehouse bucket. To make one: nilas bucket create {0} "
           "--kind warehouse",
           settings.bucket);
    }
    call.bucket = *bucket;
  }

  /// A failure becomes the first of the call's `Exceptions` that fits it, else Thrift's own.
  template <typename... Exceptions>
  void run(std::string_view action, const std::function<void(Call&)>& handle) {
    http::Request request;
    std::tie(request.method, request.path, request.peer) = std::tuple("hive", action, peer_);
    Call call{{.services = services_,
               .catalog = services_.catalog,
               .request = request,
               .id = to_hex(random_bytes(8)),
               .action = action}};
    log::set_request(call.id);
    try {
      admit(call);
      handle(call);
      static_cast<void>(call.finish({}));
    } catch (const std::exception&) {
      const Error error = call.failure();
      static_cast<void>(call.finish({.status = http::status_of(error.kind())}));
      const std::string message = call.with_request_id(error);
      for (const std::exception_ptr& fitting :
           std::initializer_list<std::exception_ptr>{as<Exceptions>(error.kind(), message)...}) {
        if (fitting) std::rethrow_exception(fitting);
      }
      throw Error(error.kind(), message);
    }
  }

  Services& services_;
  std::string peer_;
};

}  // namespace

std::shared_ptr<wire::MetastoreIf> make_metastore(Services& services, std::string peer) {
  return std::make_shared<Metastore>(services, std::move(peer));
}

}  // namespace nilas::api::hive
