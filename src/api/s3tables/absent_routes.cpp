#include "api/s3tables/protocol.h"
#include "api/s3tables/resources.h"

namespace nilas::api::s3tables {
namespace {

using access::Privilege;

constexpr std::string_view policies = "policy documents; access is by grants (nilas grant --help)";
constexpr std::string_view encryption = "encryption at rest; encrypt the disk instead";
constexpr std::string_view metrics = "CloudWatch metrics, Storage Lens or access logs in a bucket";
constexpr std::string_view replication = "replication";
constexpr std::string_view expiration = "record expiration; delete old rows with an engine";
constexpr std::string_view migration = "migration from Glue";
constexpr std::string_view ingestion = "row ingestion; write rows with an engine";

template <const std::string_view& Feature>
http::Response unsupported(Call& call) {
  fail(ErrorKind::unsupported, "{} is not supported. Nilas has no {}.", call.action, Feature);
}

// To read or delete a configuration that cannot exist is to be told that there is none.

template <const std::string_view& Feature>
http::Response none_on_bucket(Call& call) {
  fail(ErrorKind::not_found, "The bucket {} has no such configuration. Nilas has no {}.", visible_bucket(call).name,
       Feature);
}

template <const std::string_view& Feature>
http::Response none_on_table(Call& call) {
  fail(ErrorKind::not_found, "The table {} has no such configuration. Nilas has no {}.",
       authorized_table(call, {Privilege::describe}).name.spelled(), Feature);
}

http::Response standard_class() {
  return json_response({{"storageClassConfiguration", json::object{{"storageClass", "STANDARD"}}}});
}

http::Response get_bucket_class(Call& call) {
  visible_bucket(call);
  return standard_class();
}

http::Response get_table_class(Call& call) {
  authorized_table(call, {Privilege::describe});
  return standard_class();
}

/// Succeeds only for the class that the bucket has already.
http::Response put_bucket_class(Call& call) {
  call.require({Privilege::alter}, named_bucket(call).resource());
  JsonFields fields = call.fields();
  fields.at("storageClassConfiguration");
  refuse_absent_features(fields);
  return json_response(json::object());
}

http::Response get_replication_status(Call& call) {
  return json_response({{"sourceTableArn", table_arn(call, authorized_table(call, {Privilege::describe}))},
                        {"destinations", json::array()}});
}

http::Response get_expiration(Call& call) {
  authorized_table(call, {Privilege::describe});
  return json_response({{"configuration", json::object{{"status", "disabled"}}}});
}

http::Response get_expiration_status(Call& call) {
  authorized_table(call, {Privilege::describe});
  return json_response({{"status", "Disabled"}});
}

}  // namespace

std::vector<Route> absent_routes() {
  constexpr std::string_view table_policy = "/tables/{arn}/{namespace}/{name}/policy";
  return {
      {"PUT", "/buckets/{arn}/policy", "PutTableBucketPolicy", unsupported<policies>},
      {"GET", "/buckets/{arn}/policy", "GetTableBucketPolicy", none_on_bucket<policies>},
      {"DELETE", "/buckets/{arn}/policy", "DeleteTableBucketPolicy", none_on_bucket<policies>},
      {"PUT", table_policy, "PutTablePolicy", unsupported<policies>},
      {"GET", table_policy, "GetTablePolicy", none_on_table<policies>},
      {"DELETE", table_policy, "DeleteTablePolicy", none_on_table<policies>},

      {"PUT", "/buckets/{arn}/encryption", "PutTableBucketEncryption", unsupported<encryption>},
      {"GET", "/buckets/{arn}/encryption", "GetTableBucketEncryption", none_on_bucket<encryption>},
      {"DELETE", "/buckets/{arn}/encryption", "DeleteTableBucketEncryption", none_on_bucket<encryption>},
      {"GET", "/tables/{arn}/{namespace}/{name}/encryption", "GetTableEncryption", none_on_table<encryption>},

      {"PUT", "/buckets/{arn}/metrics", "PutTableBucketMetricsConfiguration", unsupported<metrics>},
      {"GET", "/buckets/{arn}/metrics", "GetTableBucketMetricsConfiguration", none_on_bucket<metrics>},
      {"DELETE", "/buckets/{arn}/metrics", "DeleteTableBucketMetricsConfiguration", none_on_bucket<metrics>},
      {"PUT", "/buckets/{arn}/logging", "PutTableBucketLogging", unsupported<metrics>},
      {"GET", "/buckets/{arn}/logging", "GetTableBucketLogging", none_on_bucket<metrics>},
      {"GET", "/storagelens", "ListStorageLensConfigurations", unsupported<metrics>},
      {"PUT", "/storagelens/{id}", "PutStorageLensConfiguration", unsupported<metrics>},
      {"GET", "/storagelens/{id}", "GetStorageLensConfiguration", unsupported<metrics>},
      {"DELETE", "/storagelens/{id}", "DeleteStorageLensConfiguration", unsupported<metrics>},

      {"PUT", "/buckets/{arn}/storage-class", "PutTableBucketStorageClass", put_bucket_class},
      {"GET", "/buckets/{arn}/storage-class", "GetTableBucketStorageClass", get_bucket_class},
      {"GET", "/tables/{arn}/{namespace}/{name}/storage-class", "GetTableStorageClass", get_table_class},

      {"PUT", "/table-bucket-replication", "PutTableBucketReplication", unsupported<replication>},
      {"GET", "/table-bucket-replication", "GetTableBucketReplication", none_on_bucket<replication>},
      {"DELETE", "/table-bucket-replication", "DeleteTableBucketReplication", none_on_bucket<replication>},
      {"PUT", "/table-replication", "PutTableReplication", unsupported<replication>},
      {"GET", "/table-replication", "GetTableReplication", none_on_table<replication>},
      {"DELETE", "/table-replication", "DeleteTableReplication", none_on_table<replication>},
      {"PUT", "/table-replication/disassociate", "DisassociateTableReplication", none_on_table<replication>},
      {"GET", "/replication-status", "GetTableReplicationStatus", get_replication_status},

      {"PUT", "/table-record-expiration", "PutTableRecordExpirationConfiguration", unsupported<expiration>},
      {"GET", "/table-record-expiration", "GetTableRecordExpirationConfiguration", get_expiration},
      {"GET", "/table-record-expiration-job-status", "GetTableRecordExpirationJobStatus", get_expiration_status},

      {"POST", "/start-table-migration", "StartTableMigration", unsupported<migration>},
      {"POST", "/sync-table-migration", "SyncTableMigration", unsupported<migration>},
      {"POST", "/update-table-migration", "UpdateTableMigration", unsupported<migration>},
      {"POST", "/complete-table-migration", "CompleteTableMigration", unsupported<migration>},
      {"GET", "/get-table-migration", "GetTableMigration", unsupported<migration>},
      {"GET", "/list-table-migrations", "ListTableMigrations", unsupported<migration>},

      {"POST", "/tables/rows", "PutRows", unsupported<ingestion>},
      {"GET", "/tables/channel", "GetChannel", unsupported<ingestion>},
  };
}

}  // namespace nilas::api::s3tables
