#include "worker/parquet/page_compressor.h"

#include <arrow/buffer.h>
#include <parquet/exception.h>

#include "base/digest.h"

namespace nilas::worker {
namespace {

constexpr std::size_t originals_per_trial = 32;
constexpr double tolerated_excess = 1.03;

}  // namespace

PageCompressor::PageCompressor(arrow::Compression::type codec, int level) {
  PARQUET_ASSIGN_OR_THROW(codec_, arrow::util::Codec::Create(codec, level));
}

std::shared_ptr<arrow::Buffer> PageCompressor::compress(std::span<const char> bytes, const StoredPage* original) {
  if (original == nullptr || original->plain_bytes != bytes.size() ||
      original->checksum != digest(Algorithm::crc64nvme, {bytes.data(), bytes.size()})) {
    return arrow::Buffer::FromString(compress_anew(bytes));
  }
  if (originals_++ % originals_per_trial == 0) {
    const auto ours = static_cast<double>(compress_anew(bytes).size());
    originals_are_small_ = static_cast<double>(original->compressed->size()) <= ours * tolerated_excess;
  }
  return originals_are_small_ ? original->compressed : compress(bytes);
}

std::string PageCompressor::compress_anew(std::span<const char> bytes) const {
  if (!codec_) return {bytes.begin(), bytes.end()};
  // Some codecs take a null pointer for a fault.
  const auto* from = reinterpret_cast<const std::uint8_t*>(bytes.empty() ? "" : bytes.data());
  Buffer<char> room;
  room.resize(codec_->MaxCompressedLen(std::ssize(bytes), from));
  PARQUET_ASSIGN_OR_THROW(const std::size_t size, codec_->Compress(std::ssize(bytes), from, std::ssize(room),
                                                                   reinterpret_cast<std::uint8_t*>(room.data())));
  return {room.data(), size};
}

}  // namespace nilas::worker
