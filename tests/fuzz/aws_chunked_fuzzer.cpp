#include "api/s3/aws_chunked.h"
#include "fuzzer.h"

namespace nilas::fuzz {
namespace {

/// Nothing when the body is refused.
std::optional<std::string> decode(std::string_view body, std::size_t piece_bytes, access::ChunkSignatures* signatures) {
  const auto source = [&] {
    const std::string_view piece = body.substr(0, piece_bytes);
    body.remove_prefix(piece.size());
    return piece;
  };
  api::s3::AwsChunkedReader reader(source, signatures);
  std::string decoded;
  const bool whole = accepted([&] {
    for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) decoded += piece;
  });
  for (const auto& [name, value] : reader.trailers()) decoded += name + value;
  return whole ? std::optional(decoded) : std::nullopt;
}

}  // namespace

std::vector<std::string> seeds() {
  return {"5\r\nfloes\r\n0\r\n\r\n", "5\r\nfloes\r\nA\r\n0123456789\r\n0\r\nx-amz-checksum-crc32:AAAAAA==\r\n\r\n",
          "3;chunk-signature=ab\r\nice\r\n0;chunk-signature=cd\r\nx-amz-trailer-signature:ef\r\n\r\n"};
}

/// The result must not depend on how the network cuts the body, and no forged signature may pass.
bool exercise(std::string_view input) {
  const std::optional<std::string> whole = decode(input, input.size(), nullptr);
  invariant(decode(input, 1, nullptr) == whole && decode(input, 7, nullptr) == whole);
  access::ChunkSignatures signatures({}, "key");
  invariant(!decode(input, 5, &signatures));
  return whole.has_value();
}

}  // namespace nilas::fuzz
