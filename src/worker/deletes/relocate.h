#pragma once

#include "worker/context.h"
#include "worker/parquet/layout.h"

namespace nilas::worker {

/// Writes a file of position deletes again, for data files that have moved. It reports none if the file has no rows.
void relocate_deletes(const Context& context, const Layout& layout, const protocol::DeleteFile& file,
                      const iceberg::Relocation& relocation);

}  // namespace nilas::worker
