#pragma once

#include "api/call.h"
#include "maintenance/history.h"

/// What the maintenance calls of /nilas/v1 and of the S3 Tables API share.
namespace nilas::api::admin {

/// The one that the route names as `{table}`.
catalog::Entry authorized_table(Call& call, access::Privileges needed);

/// Throws `invalid` for an unknown strategy, or one that sorts when the table has no sort order.
maintenance::Strategy strategy_for(catalog::Catalog& catalog, const catalog::Entry& table, std::string_view name);

struct AutomaticJob {
  maintenance::JobKind kind;
  bool enabled;
  maintenance::JobStatus status;
};

/// Compaction, expiry and the sweep, in that order.
std::vector<AutomaticJob> automatic_jobs(catalog::Catalog& catalog, const catalog::Entry& table);

}  // namespace nilas::api::admin
