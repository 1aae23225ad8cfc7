#include "catalog/catalog.h"

#include "catalog/warehouse/hive_locks.h"

namespace nilas::catalog {

TableTurn::TableTurn(Catalog& catalog, const std::string& id)
    : lane_(catalog.lanes.get(id)), held_(lane_->turn), hive_lock_(queue_among_hive_clients(catalog, id)) {}

}  // namespace nilas::catalog
