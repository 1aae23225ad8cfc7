#pragma once

#include <thread>

#include "catalog/catalog.h"

namespace nilas::maintenance {

/// Clears up after a process that stopped in mid-write. Call it before anything else writes.
void recover(catalog::Catalog& catalog);

/// Frees what has outlived its time: the trash, staged tables, unfinished uploads and receipts. It also writes the
/// table records that are behind.
void finish_leftovers(catalog::Catalog& catalog);

/// Does that each minute from construction to destruction, and watches the free space.
class Housekeeper {
 public:
  explicit Housekeeper(catalog::Catalog& catalog);

 private:
  std::jthread thread_;
};

}  // namespace nilas::maintenance
