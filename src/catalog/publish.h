#pragma once

#include "catalog/metadata_file.h"

/// The last step of every commit, to a table or a view: write the metadata, then swap the pointer.
namespace nilas::catalog {

/// One entry's next state.
struct Draft {
  /// The row as it was read, with its name and state as they are to be.
  Entry entry;
  /// What the row is to point to; null if it has no metadata.
  MetadataPtr metadata;
  /// Whether that file is still to be written.
  bool new_file = false;
  /// Files of the entry that it newly depends on.
  std::vector<std::string> needed_paths;

  /// Makes `next` the draft's metadata, in a file of its own. Throws `invalid` if it would send writers elsewhere.
  void write(iceberg::TableMetadata next);
  void write(iceberg::ViewMetadata next);
};

/// Makes the new files durable, then in one transaction swaps every pointer and runs `also`. On success each draft's
/// entry is the stored row. Returns false, with nothing changed, when a row has changed since it was read.
/// Throws `invalid` when a needed file is absent or is being freed.
[[nodiscard]] bool publish(Catalog& catalog, std::span<Draft> drafts, const std::function<void(sql::Session&)>& also);

/// Calls `attempt` until it returns true. Throws `commit_failed` when other servers win too often.
void until_published(const std::function<bool()>& attempt);

/// Throws `invalid` when a property tells writers to put files outside the entry's location.
void check_write_paths(const Entry& entry, const StringMap& properties);

}  // namespace nilas::catalog
