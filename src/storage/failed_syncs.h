#pragma once

#include <atomic>
#include <cstdint>

namespace nilas::storage {

/// How often the sync of a whole file system has failed in this process. Each time, any file may have lost pages.
inline std::atomic<std::uint32_t> failed_file_system_syncs = 0;

}  // namespace nilas::storage
