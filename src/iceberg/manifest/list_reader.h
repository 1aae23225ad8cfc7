#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/manifest/manifest_file.h"
#include "iceberg/snapshot.h"

namespace nilas::iceberg {

/// Gives the whole of the file at a path that table metadata names, or throws.
using ReadFile = std::function<std::string(const std::string& path)>;

/// Reads a manifest list of any format version. Throws `invalid`, naming `path`, when `bytes` are not one.
std::vector<ManifestFile> read_manifest_list(std::string_view bytes, std::string_view path);

/// The manifests of a snapshot. When a v1 snapshot has no manifest list, each is opened for its length and spec, has
/// no counts or summaries, and counts as added by this snapshot.
std::vector<ManifestFile> read_manifests_of(const Snapshot& snapshot, const ReadFile& read_file);

}  // namespace nilas::iceberg
