#include "worker/position_map.h"

#include <algorithm>

#include "base/error.h"

namespace nilas::worker {
namespace {

constexpr int least_region_bits = 14;
/// With this many regions at most, the moves that wait take 4 MiB.
constexpr int region_count_bits = 10;
constexpr std::size_t moves_per_write = 256;
constexpr std::size_t moves_per_read = 1024;

int region_bits_for(std::int64_t input_rows) {
  return std::max(least_region_bits, std::bit_width(static_cast<std::uint64_t>(input_rows)) - region_count_bits);
}

/// A region has room for a move for each row, and one to end them. What it does not use stays a hole in the file.
std::int64_t offset_of(std::int64_t region, int region_bits, std::int64_t move) {
  return ((region << region_bits) + region + move) * std::int64_t{sizeof(Move)};
}

}  // namespace

PositionMapWriter::PositionMapWriter(std::string path, std::int64_t input_rows)
    : file_(std::move(path)), region_bits_(region_bits_for(input_rows)), regions_((input_rows >> region_bits_) + 1) {}

void PositionMapWriter::add(std::span<const std::int64_t> input_rows) {
  for (const std::int64_t row : input_rows) {
    const std::int64_t region = row >> region_bits_;
    const auto offset = static_cast<std::uint32_t>(row - (region << region_bits_));
    std::vector<Move>& waiting = regions_[region].waiting;
    Move* last = waiting.empty() ? nullptr : &waiting.back();
    if (last != nullptr && last->input_offset + last->rows == offset && last->output_row + last->rows == output_rows_) {
      ++last->rows;
    } else {
      if (waiting.size() == moves_per_write) flush(region);
      waiting.push_back({output_rows_, offset, 1});
    }
    ++output_rows_;
  }
}

void PositionMapWriter::finish() {
  for (std::size_t region = 0; region < regions_.size(); ++region) {
    regions_[region].waiting.emplace_back();
    flush(region);
  }
}

void PositionMapWriter::flush(std::size_t region) {
  auto& [waiting, written] = regions_[region];
  file_.write(offset_of(static_cast<std::int64_t>(region), region_bits_, written),
              {reinterpret_cast<const char*>(waiting.data()), waiting.size() * sizeof(Move)});
  written += std::ssize(waiting);
  waiting.clear();
}

RowSet follow_rows(std::string path, const RowSet& input_rows, std::int64_t output_rows) {
  const ScratchFile file(std::move(path));
  const int region_bits = region_bits_for(input_rows.size());
  RowSet moved(output_rows);
  std::vector<Move> moves(moves_per_read);
  const auto follow_region = [&](std::int64_t region) {
    for (std::int64_t next = 0;;) {
      const std::size_t bytes = file.read(offset_of(region, region_bits, next),
                                          {reinterpret_cast<char*>(moves.data()), moves.size() * sizeof(Move)});
      if (bytes < sizeof(Move))
        fail(ErrorKind::internal, "The map of a rewrite's rows is gone from the scratch folder");
      for (const Move& move : std::span(moves).first(bytes / sizeof(Move))) {
        if (move.rows == 0) return;
        const std::int64_t first = (region << region_bits) + move.input_offset;
        const std::int64_t end = first + move.rows;
        invariant(end <= input_rows.size() && move.output_row + move.rows <= output_rows);
        for (std::int64_t row = input_rows.find(first, end); row < end; row = input_rows.find(row + 1, end)) {
          moved.add(move.output_row + row - first);
        }
        ++next;
      }
    }
  };
  const std::int64_t end = input_rows.size();
  for (std::int64_t row = input_rows.find(0, end); row < end;) {
    const std::int64_t region = row >> region_bits;
    follow_region(region);
    row = input_rows.find((region + 1) << region_bits, end);
  }
  return moved;
}

}  // namespace nilas::worker
