#include <array>
#include <bit>
#include <utility>

#include "base/digest.h"
#include "fuzzer.h"
#include "iceberg/puffin/deletion_vector.h"

namespace nilas::fuzz {
namespace {

constexpr std::int64_t rows = (std::int64_t{1} << 32) + 100'000;
constexpr std::int64_t most_positions = 200'000;

bool read(std::string_view blob) {
  std::int64_t last = -1;
  std::int64_t count = 0;
  return accepted([&] {
    iceberg::read_deletion_vector(blob, rows, [&](std::int64_t position) {
      invariant(position > std::exchange(last, position) && position < rows);
      if (++count > most_positions) refuse("That is enough");
    });
  });
}

}  // namespace

/// Blobs without their length and checksum, with each kind of container.
std::vector<std::string> seeds() {
  std::vector<std::string> bodies;
  for (const auto& [count, step] : {std::pair{3, rows / 2}, {5000, 2}, {5000, 1}, {40, 70'000}}) {
    iceberg::DeletionVectorWriter writer;
    for (std::int64_t i = 0; i < count; ++i) writer.add(i * step);
    const iceberg::DeletionVectorFile file = std::move(writer).finish("a.parquet");
    bodies.push_back(file.bytes.substr(file.content_offset + 4, file.content_size_bytes - 8));
  }
  return bodies;
}

bool exercise(std::string_view input) {
  read(input);
  const auto length = std::bit_cast<std::array<char, 4>>(std::byteswap(static_cast<std::uint32_t>(input.size())));
  return read(std::string(length.data(), length.size()).append(input).append(digest(Algorithm::crc32, input)));
}

}  // namespace nilas::fuzz
