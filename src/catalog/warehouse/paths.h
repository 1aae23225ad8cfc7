#pragma once

#include "catalog/entry.h"

/// How the paths of a warehouse bucket and its names correspond: the table DB.TABLE lies at warehouse/DB/TABLE unless
/// its creator chose otherwise.
namespace nilas::catalog {

inline constexpr std::string_view warehouse_folder = "warehouse/";

/// With its trailing slash. Nothing when a level cannot be a folder's name.
std::optional<std::string> folder_of(const Levels& levels);
/// The namespace that has exactly this folder, whether or not it exists.
std::optional<Levels> levels_at(std::string_view folder);
/// The name that the FileSystem catalog gives the table at `prefix`.
EntryName name_at(std::string_view bucket, std::string_view prefix);

/// Whose grants govern a key outside the tables: the innermost namespace whose folder holds it, else the bucket.
access::Resource container_of(Catalog& catalog, const Bucket& bucket, std::string_view key);

/// Where a namespace's tables go, as an address: its property `location` if that lies in the bucket.
std::string location_of(const Namespace& space, const StringMap& properties);

/// A row to be. In a warehouse bucket it lies at `wanted`, if that is an address in the bucket, else in its
/// namespace's location. Throws `invalid` or `forbidden` for a place that `creator` may not take.
Entry new_entry(Catalog& catalog, EntryKind kind, const Namespace& space, std::string name,
                const access::Caller& creator, std::string_view wanted = {});

}  // namespace nilas::catalog
