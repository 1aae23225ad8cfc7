#pragma once

#include <thread>

#include "catalog/catalog.h"

namespace nilas::maintenance {

/// Clears up after a process that stopped in mid-write. Call it before anything else writes.
void recover(catalog::Catalog& catalog);

/// From construction to destruction, frees what has outlived its time: the trash, staged tables, unfinished uploads
/// and receipts. It also writes the table records that a crash or a full disk left behind.
class Housekeeper {
 public:
  explicit Housekeeper(catalog::Catalog& catalog);

 private:
  std::jthread thread_;
};

}  // namespace nilas::maintenance
