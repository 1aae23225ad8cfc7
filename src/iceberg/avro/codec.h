#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace nilas::iceberg::avro {

enum class Codec : std::uint8_t { null, deflate, snappy, zstandard };

/// From the name in a file's header. Throws `invalid`.
Codec parse_codec(std::string_view name);
std::string_view codec_name(Codec codec);

std::string compress(Codec codec, std::string_view block);

/// Decompresses the blocks of one file, reusing its buffer and the codec's state.
class Decompressor {
 public:
  explicit Decompressor(Codec codec);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  /// The view lasts until the next call. Throws `invalid` when the block is damaged or expands past the limit.
  std::string_view expand(std::string_view block);

 private:
  class State;

  Codec codec_;
  std::unique_ptr<State> state_;
};

}  // namespace nilas::iceberg::avro
