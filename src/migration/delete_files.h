#pragma once

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/relocation/relocation.h"
#include "migration/checked_file.h"

namespace nilas::migration {

/// Copies files of position deletes and of vectors, with the paths inside them rewritten. Gives what each has become.
std::vector<iceberg::ContentFile> copy_delete_files(Files& source, Files& target, const iceberg::TableMetadata& table,
                                                    const iceberg::Relocation& relocation,
                                                    std::span<const SourceFile> files);

}  // namespace nilas::migration
