#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Parquet files with the one column `id`.
namespace nilas::crash {

std::string parquet_with(std::int64_t id);
std::vector<std::int64_t> ids_in(std::string file);

}  // namespace nilas::crash
