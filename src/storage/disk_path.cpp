#include "storage/disk_path.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"

namespace nilas::storage {
namespace {

constexpr std::string_view escape_folder = ".escaped";
constexpr std::size_t file_name_bytes = 255;
constexpr std::size_t piece_bytes = 200;

bool is_file_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.size() <= file_name_bytes && !name.contains('\0');
}

}  // namespace

std::optional<std::string> plain_path(const ObjectKey& key) {
  const std::vector<std::string_view> names = split(key.path, '/');
  if (names.empty() || names.front() == escape_folder || !std::ranges::all_of(names, is_file_name)) return std::nullopt;
  return key.folder + '/' + key.path;
}

std::string escaped_path(const ObjectKey& key) {
  const std::string encoded = percent_encode(key.path);
  std::string path = key.folder + '/';
  path += escape_folder;
  for (std::size_t start = 0; start <= encoded.size(); start += piece_bytes) {
    path += '/' + encoded.substr(start, piece_bytes);
  }
  return path + '=';
}

}  // namespace nilas::storage
