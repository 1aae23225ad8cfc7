#include "storage/disk_path.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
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

std::optional<std::string> path_stored_at(const std::string& folder, const std::string& file) {
  std::string path = file.substr(folder.size() + 1);
  if (plain_path({folder, path})) return path;
  if (!path.starts_with(escape_folder) || !path.ends_with('=')) return std::nullopt;
  path = path.substr(escape_folder.size(), path.size() - escape_folder.size() - 1);
  std::erase(path, '/');
  try {
    path = percent_decode(path);
  } catch (const Error&) {
    return std::nullopt;
  }
  return escaped_path({folder, path}) == file ? std::optional(path) : std::nullopt;
}

}  // namespace nilas::storage
