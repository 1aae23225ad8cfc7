#include "iceberg/avro/codec.h"

#include <algorithm>
#include <array>
#include <new>

#define ZLIB_CONST
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/limits.h"

namespace nilas::iceberg::avro {
namespace {

constexpr std::array<std::string_view, 4> names = {"null", "deflate", "snappy", "zstandard"};
constexpr int raw_deflate_window = -15;
constexpr int deflate_memory_level = 8;
constexpr std::size_t snappy_checksum_bytes = 4;

void set_input(z_stream& stream, std::string_view input) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
}

void set_output(z_stream& stream, std::string& output) {
  stream.next_out = reinterpret_cast<Bytef*>(output.data() + stream.total_out);
  stream.avail_out = static_cast<uInt>(output.size() - stream.total_out);
}

std::string compress_deflate(std::string_view block) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, raw_deflate_window, deflate_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ending(&stream, deflateEnd);
  std::string out(deflateBound(&stream, block.size()), '\0');
  set_input(stream, block);
  set_output(stream, out);
  invariant(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  out.resize(stream.total_out);
  return out;
}

std::string compress_snappy(std::string_view block) {
  std::string out;
  snappy::Compress(block.data(), block.size(), &out);
  return out + digest(Algorithm::crc32, block);
}

std::string compress_zstandard(std::string_view block) {
  std::string out(ZSTD_compressBound(block.size()), '\0');
  const std::size_t size = ZSTD_compress(out.data(), out.size(), block.data(), block.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) fail(ErrorKind::internal, "Cannot compress a block: {}", ZSTD_getErrorName(size));
  out.resize(size);
  return out;
}

void check_block_size(std::size_t bytes) {
  if (bytes > limits::avro_block_bytes) refuse("An Avro block holds more than {} bytes", limits::avro_block_bytes);
}

}  // namespace

class Decompressor::State {
 public:
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (inflating_) inflateEnd(&zlib_);
    ZSTD_freeDCtx(zstd_);
  }

  std::string_view expand_deflate(std::string_view block) {
    if ((inflating_ ? inflateReset(&zlib_) : inflateInit2(&zlib_, raw_deflate_window)) != Z_OK) throw std::bad_alloc();
    inflating_ = true;
    set_input(zlib_, block);
    for (;;) {
      make_room(zlib_.total_out, block);
      set_output(zlib_, buffer_);
      const int result = inflate(&zlib_, Z_FINISH);
      // Python's writers leave part of a zlib trailer after the stream, so what follows it is ignored.
      if (result == Z_STREAM_END) return {buffer_.data(), zlib_.total_out};
      if (result != Z_BUF_ERROR || zlib_.avail_out != 0) refuse("A deflate block of an Avro file is damaged");
    }
  }

  std::string_view expand_snappy(std::string_view block) {
    const std::string_view data = block.substr(0, block.size() - std::min(block.size(), snappy_checksum_bytes));
    std::size_t size = 0;
    if (snappy::GetUncompressedLength(data.data(), data.size(), &size)) {
      check_block_size(size);
      // Validating first keeps a few bytes that claim a large size from costing that much memory.
      if (snappy::IsValidCompressedBuffer(data.data(), data.size())) {
        buffer_.resize(size);
        if (snappy::RawUncompress(data.data(), data.size(), buffer_.data()) &&
            digest(Algorithm::crc32, buffer_) == block.substr(data.size())) {
          return buffer_;
        }
      }
    }
    refuse("A snappy block of an Avro file is damaged");
  }

  std::string_view expand_zstandard(std::string_view block) {
    if (zstd_ == nullptr) zstd_ = ZSTD_createDCtx();
    if (zstd_ == nullptr) throw std::bad_alloc();
    ZSTD_inBuffer input{.src = block.data(), .size = block.size(), .pos = 0};
    for (std::size_t filled = 0;;) {
      make_room(filled, block);
      ZSTD_outBuffer output{.dst = buffer_.data(), .size = buffer_.size(), .pos = filled};
      const std::size_t wanted = ZSTD_decompressStream(zstd_, &output, &input);
      filled = output.pos;
      if (wanted == 0 && input.pos == input.size) return {buffer_.data(), filled};
      if (ZSTD_isError(wanted) != 0 || (input.pos == input.size && filled < output.size)) {
        refuse("A zstandard block of an Avro file is damaged");
      }
    }
  }

 private:
  void make_room(std::size_t filled, std::string_view block) {
    check_block_size(filled);
    if (filled < buffer_.size()) return;
    buffer_.resize(std::min(std::max({2 * filled, 8 * block.size(), std::size_t{4096}}), limits::avro_block_bytes + 1));
  }

  std::string buffer_;
  z_stream zlib_{};
  bool inflating_ = false;
  ZSTD_DCtx* zstd_ = nullptr;
};

Codec parse_codec(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) refuse("The Avro codec '{}' is not one that Iceberg allows", name.substr(0, 64));
  return static_cast<Codec>(found - names.begin());
}

std::string_view codec_name(Codec codec) {
  return names.at(static_cast<std::size_t>(codec));
}

std::string compress(Codec codec, std::string_view block) {
  switch (codec) {
    case Codec::deflate: return compress_deflate(block);
    case Codec::snappy: return compress_snappy(block);
    case Codec::zstandard: return compress_zstandard(block);
    case Codec::null: break;
  }
  return std::string(block);
}

Decompressor::Decompressor(Codec codec) : codec_(codec), state_(std::make_unique<State>()) {}
Decompressor::~Decompressor() = default;

std::string_view Decompressor::expand(std::string_view block) {
  check_block_size(block.size());
  switch (codec_) {
    case Codec::deflate: block = state_->expand_deflate(block); break;
    case Codec::snappy: block = state_->expand_snappy(block); break;
    case Codec::zstandard: block = state_->expand_zstandard(block); break;
    case Codec::null: break;
  }
  check_block_size(block.size());
  return block;
}

}  // namespace nilas::iceberg::avro
