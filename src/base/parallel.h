#pragma once

#include <cstddef>
#include <functional>

namespace nilas {

/// Runs `work` for each index below `count`, starting them in order. After a failure it starts no more, and throws the
/// first exception once the rest have ended.
void for_each_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace nilas
