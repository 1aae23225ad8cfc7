#pragma once

#include "maintenance/worker/protocol.h"
#include "maintenance/worker/rewrite.h"

/// Puts a job's plans in the worker's terms. Each throws, naming the file, for one that is missing or that
/// `why_not_rewritable` objects to.
namespace nilas::maintenance {

/// Without groups.
/// For `Request::table`.
std::string text_without_history(iceberg::TableMetadata table);
protocol::Request make_request(protocol::Task task, const WorkerSettings& settings, const catalog::Loaded& table);

protocol::Group group_to_rewrite(catalog::Catalog& catalog, const catalog::Loaded& table, const FileGroup& group);
protocol::Group group_to_carry_over(catalog::Catalog& catalog, const catalog::Loaded& table, const LateDeletes& late);

}  // namespace nilas::maintenance
