#pragma once

#include "api/call.h"
#include "catalog/metadata_file.h"

/// Replies that hold a metadata file. Its cached bytes go to the socket as they are.
namespace nilas::api::iceberg_rest {

/// `metadata-location`, unless the table is only staged, then `metadata`, then the fields of `more`.
http::Response metadata_reply(const catalog::Loaded& loaded, const json::object& more = {},
                              iceberg::SnapshotSelection selection = iceberg::SnapshotSelection::all);

/// A table's also has an ETag and the way to its files.
http::Response load_reply(const Call& call, const catalog::Loaded& loaded,
                          iceberg::SnapshotSelection selection = iceberg::SnapshotSelection::all);

/// Covers all that a load reply depends on: after a 304 the client goes on using the credentials that it has.
std::string load_etag(const Call& call, const catalog::Entry& table, iceberg::SnapshotSelection selection);

}  // namespace nilas::api::iceberg_rest
