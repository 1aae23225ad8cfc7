#pragma once

#include <functional>

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/relocation/relocation.h"

/// These copy an Avro file record by record in its own schema, so what an entry inherits, and what Nilas does not know
/// of, stays as it is. The same input gives the same bytes. Each throws `invalid` for a damaged file.
namespace nilas::iceberg {

/// What a file of position deletes or vectors has become, by its old address; null when it was not rewritten. Only its
/// size counts and, if they are set, its number of rows and the bounds of its paths.
using FindRewritten = std::function<const ContentFile*(std::string_view uri)>;

std::string relocate_manifest(std::string_view file, const Relocation& relocation, const FindRewritten& find_rewritten);
/// `length_of` gives the new length of a manifest, by its old address.
std::string relocate_manifest_list(std::string_view file, const Relocation& relocation,
                                   const std::function<std::int64_t(std::string_view uri)>& length_of);

struct RewrittenDeletes {
  std::string bytes;
  std::string lowest_path;
  std::string highest_path;
};
RewrittenDeletes relocate_avro_deletes(std::string_view file, const Relocation& relocation);

}  // namespace nilas::iceberg
