#pragma once

#include "catalog/catalog.h"

/// Space that is set aside for a full disk: freeing files takes a few writes first.
namespace nilas::catalog {

/// Sets it aside again if it has been used, and there is room.
void keep_reserve(Catalog& catalog);
void use_reserve(Catalog& catalog);

}  // namespace nilas::catalog
