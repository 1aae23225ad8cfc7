#pragma once

#include "storage/journal.h"

/// The bytes of a journal's file, as docs/storage-format.md gives them.
namespace nilas::storage::frames {

/// The header takes one page, and each frame whole ones, so that no write touches what an earlier one made durable.
inline constexpr std::int64_t page_bytes = 4096;

/// Also what the first frame's checksum follows from.
std::string header(std::uint64_t epoch);
std::uint64_t read_epoch(const File& file);

/// A frame that still lacks its checksum.
std::string encode(std::span<const Journal::Change* const> changes);
/// Completes `frame` as the one after the frame, or header, that gave `previous`; returns its checksum.
std::string sign(std::string& frame, std::string_view previous);
/// Visits the changes of a file, in order, up to the first frame that is not whole or not of that epoch.
void decode(std::string_view file, std::uint64_t epoch, const std::function<void(Journal::Change)>& visit);

}  // namespace nilas::storage::frames
