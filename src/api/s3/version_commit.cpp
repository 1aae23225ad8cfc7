#include "api/s3/version_commit.h"

#include "catalog/file_commit.h"
#include "catalog/warehouse/paths.h"
#include "catalog/warehouse/versions.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::s3 {
namespace {

std::size_t end_of_table(std::string_view key) {
  return key.rfind("/metadata/");
}

std::optional<std::int64_t> version_in(std::string_view key) {
  const std::size_t end = end_of_table(key);
  return end == std::string_view::npos ? std::nullopt : catalog::shown_version(key.substr(end + 1));
}

ErrorKind kind_of_lost_race(const http::Request& request) {
  if (request.header("if-none-match")) return ErrorKind::precondition_failed;
  // Hadoop's S3 client would send the copy again for a quarter of a minute after any refusal but this.
  return is_hadoop(request) ? ErrorKind::invalid : ErrorKind::already_exists;
}

}  // namespace

bool is_version_key(const ObjectCall& call, const catalog::ObjectAddress& address) {
  return address.owner.is_in_warehouse() && version_in(call.key);
}

void commit_version(ObjectCall& call, std::string bytes) {
  Exchange& exchange = call.exchange;
  const std::string prefix = call.key.substr(0, end_of_table(call.key));
  const std::int64_t version = version_in(call.key).value_or(0);
  exchange.action = version == 1 ? "CreateTable" : "CommitTable";
  if (exchange.subject.empty()) exchange.subject = catalog::name_at(call.bucket, prefix).spelled();
  exchange.detail = call.key;
  try {
    catalog::FileCommit commit = catalog::commit_version(call.catalog(), call.exchange.audited(),
                                                         catalog::get_bucket(call.catalog(), call.bucket), prefix,
                                                         version, catalog::metadata_text(call.key, std::move(bytes)));
    exchange.services.traffic.after_commit(std::move(commit.result), commit.changes, exchange.client());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::already_exists) throw;
    throw Error(kind_of_lost_race(call.request()), error.what());
  }
}

}  // namespace nilas::api::s3
