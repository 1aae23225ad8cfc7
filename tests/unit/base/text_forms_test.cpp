#include "base/clock.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"
#include "support/errors.h"

namespace nilas {
namespace {

TEST(Digest, GivesTheCatalogueCheckValuesInAnyPieces) {
  for (const auto& [algorithm, expected] : {std::pair(Algorithm::crc32, "cbf43926"),
                                            {Algorithm::crc32c, "e3069283"},
                                            {Algorithm::crc64nvme, "ae8b14860a799888"},
                                            {Algorithm::md5, "25f9e794323b453885f5181f1b624d0b"}}) {
    Hasher hasher(algorithm);
    hasher.update("an earlier stream");
    hasher.finish();
    for (const std::string_view piece : {"1234", "", "56789"}) hasher.update(piece);
    EXPECT_EQ(to_hex(hasher.finish()), expected);
  }
}

TEST(Encoding, EveryByteSurvivesARoundTrip) {
  std::string bytes;
  for (int i = 0; i < 256; ++i) {
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
    EXPECT_EQ(from_hex(to_hex(bytes)), bytes);
    EXPECT_EQ(form_decode(percent_encode(bytes)), bytes);
    bytes += static_cast<char>(255 - i);
  }
}

TEST(Encoding, RefusesWhatIsMalformed) {
  for (const char* text : {"A", "AAA", "AA!=", "====", "A===", "AA=A"})
    EXPECT_EQ(from_base64(text), std::nullopt) << text;
  for (const char* text : {"a", "zz"}) EXPECT_EQ(from_hex(text), std::nullopt) << text;
  EXPECT_THAT([] { percent_decode("%4"); }, refused(ErrorKind::invalid, "two hex digits"));
}

TEST(Encoding, ParametersKeepTheirOrderAndTheirBlanks) {
  EXPECT_EQ(parse_parameters("b=1+%2B&a&&b=x=y"), (Parameters{{"b", "1 +"}, {"a", ""}, {"b", "x=y"}}));
}

TEST(Text, PrintableEscapesControlsAndBrokenUtf8) {
  EXPECT_EQ(printable("北\n\xc0\xaf\xed\xa0\x80\xe5"), R"(北\x0a\xc0\xaf\xed\xa0\x80\xe5)");
}

TEST(Clock, ReadsWhatItWrites) {
  constexpr std::int64_t leap_day = 1'709'210'096'000;
  EXPECT_EQ(iso_time(leap_day + 7), "2024-02-29T12:34:56.007Z");
  EXPECT_EQ(http_time(leap_day), "Thu, 29 Feb 2024 12:34:56 GMT");
  EXPECT_EQ(parse_http_time(http_time(leap_day)), leap_day);
  EXPECT_EQ(parse_compact_time("20240229T123456Z"), leap_day);
}

TEST(Clock, ADurationNeedsItsUnit) {
  EXPECT_EQ(parse_duration("90s", "it"), 90 * second_ms);
  EXPECT_EQ(parse_duration("7 Days", "it"), 7 * day_ms);
  for (const char* text : {"7", "d", "-1d", "1.5h", "5ms", "99999999999999999d"}) {
    EXPECT_THAT([&] { parse_duration(text, "--wait"); }, refused(ErrorKind::invalid, "--wait must be")) << text;
  }
}

}  // namespace
}  // namespace nilas
