#include "api/s3/aws_chunked.h"

#include "support/errors.h"

namespace nilas::api::s3 {
namespace {

/// Each piece overwrites the one before, as in a connection's buffer.
http::Source pieces_of(std::string whole, std::size_t size) {
  return [text = std::move(whole), size, piece = std::string()] mutable -> std::string_view {
    piece.assign(text, 0, size);
    text.erase(0, size);
    return piece;
  };
}

std::string read_all(AwsChunkedReader& reader) {
  return http::read_all([&] { return reader.next(); }, 1000);
}

TEST(AwsChunked, ReadsTheSameInPiecesOfAnySize) {
  const std::string body = "3\r\n0\r\n\r\nA\r\n0123456789\r\n0\r\nX-Amz-Checksum-Crc32: AAAA\n\r\n\r\n";
  for (std::size_t size = 1; size <= body.size(); ++size) {
    AwsChunkedReader reader(pieces_of(body, size), nullptr);
    EXPECT_EQ(read_all(reader), "0\r\n0123456789");
    EXPECT_EQ(reader.trailers(), (Headers{{"x-amz-checksum-crc32", "AAAA"}}));
  }
}

TEST(AwsChunked, FramingCannotGrowWithoutBound) {
  for (const std::string& body : {std::string(100'000, '0'), "0\r\na:" + std::string(100'000, 'b')}) {
    for (const std::size_t size : {std::size_t{1000}, body.size()}) {
      AwsChunkedReader reader(pieces_of(body, size), nullptr);
      EXPECT_THAT([&] { read_all(reader); },
                  testing::Throws<Error>(
                      testing::Property(&Error::kind, testing::AnyOf(ErrorKind::invalid, ErrorKind::too_large))));
    }
  }
}

}  // namespace
}  // namespace nilas::api::s3
