#pragma once

#include "catalog/objects.h"

/// The steps by which a file is freed: marked, condemned, removed. Whether it may be is for the caller to prove.
namespace nilas::catalog {

/// What the sweep needs of an object's row.
struct ObjectState {
  std::string path;
  /// claimed, live, deleted or condemned.
  std::string state;
  ObjectRole role = ObjectRole::upload;
  std::int64_t uploaded_ms = 0;
  std::optional<std::int64_t> marked_ms;
  std::int64_t size = 0;
};

/// Visits the rows whose paths start with `prefix`, in order of path. No transaction is open during a visit, so a row
/// may have changed by then.
void each_object(Catalog& catalog, const Entry& owner, std::string_view prefix,
                 const std::function<void(ObjectState&)>& visit);
std::int64_t count_objects(Catalog& catalog, const Entry& owner);
/// In any state.
bool has_object_row(Catalog& catalog, const Entry& owner, std::string_view path);
/// When the last file or part came that no commit has named and no client has deleted; 0 when there is none.
std::int64_t last_pending_upload_ms(Catalog& catalog, const Entry& owner);

/// These two return false, and change nothing, when the row is no longer as it was `seen`.
bool set_mark(sql::Session& session, const Entry& owner, const ObjectState& seen,
              std::optional<std::int64_t> marked_ms);
/// From then on the file cannot be read, written again, or named by a commit.
bool condemn_object(sql::Session& session, const Entry& owner, const ObjectState& seen);
/// The same for a file that has no row. False when it has one by now.
bool condemn_stray(sql::Session& session, const Entry& owner, const storage::ListedObject& file);

/// Removes condemned files, and then their rows, so that a call which is cut short can be made again.
void remove_objects(Catalog& catalog, const Entry& owner, std::span<const std::string> condemned);

/// When all the table's manifests were last read for the sweep; 0 for never.
std::int64_t last_proof_ms(Catalog& catalog, const Entry& owner);
void record_proof(Catalog& catalog, const Entry& owner, std::int64_t proved_ms);

}  // namespace nilas::catalog
