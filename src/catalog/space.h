#pragma once

#include "catalog/catalog.h"

/// Freeing files takes a few writes first, so the last of the disk is kept for that: Nilas stops short of it, and has a
/// reserve to give up when something else fills it.
namespace nilas::catalog {

/// Throws `disk_full` when a file of `bytes` would take the room that is kept.
void require_room_for_file(Catalog& catalog, std::int64_t bytes);
/// The same for a client's commit, which may use half of that room, so that files which were accepted can be committed.
void require_room_for_commit(Catalog& catalog);
/// Whether it is time to warn.
bool is_running_low(const storage::Space& space);

/// Sets the reserve aside if it is not, and there is room.
void keep_reserve(Catalog& catalog);
/// Before a change that frees space or takes access away: gives up the reserve if the disk is full.
void make_room(Catalog& catalog);

}  // namespace nilas::catalog
