#include "base/gzip.h"

#include <memory>

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

namespace nilas {

std::string gunzip(std::string_view bytes, std::size_t limit_bytes) {
  constexpr int gzip_framing = 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  invariant(inflateInit2(&stream, MAX_WBITS + gzip_framing) == Z_OK);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
  std::string text;
  for (int code = Z_OK; code != Z_STREAM_END;) {
    if (stream.total_out >= limit_bytes) refuse("The compressed data comes to more than {} bytes", limit_bytes);
    text.resize(std::min(limit_bytes, (2 * text.size()) + (4 * bytes.size()) + 64));
    stream.next_out = reinterpret_cast<Bytef*>(&text[stream.total_out]);
    stream.avail_out = static_cast<uInt>(text.size() - stream.total_out);
    code = inflate(&stream, Z_FINISH);
    if (code != Z_STREAM_END && stream.avail_out != 0) refuse("The compressed data is damaged or cut off");
  }
  text.resize(stream.total_out);
  return text;
}

}  // namespace nilas
