#pragma once

#include <thrift_gen/Metastore.h>

#include "api/exchange.h"

namespace nilas::api::hive {

/// Answers the calls of one connection.
std::shared_ptr<wire::MetastoreIf> make_metastore(Services& services, std::string peer);

}  // namespace nilas::api::hive
