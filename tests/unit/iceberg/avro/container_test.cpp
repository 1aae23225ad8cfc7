#include "iceberg/avro/container.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/limits.h"
#include "support/errors.h"

namespace nilas::iceberg::avro {
namespace {

std::string record_of(std::string_view type) {
  return fmt::format(R"({{"type":"record","name":"row","fields":[{{"name":"x","type":{}}}]}})", type);
}

std::string file_of(std::string_view type, std::string_view record, Codec codec = Codec::null) {
  FileWriter writer(record_of(type), {}, codec);
  writer.next().raw(record);
  return std::move(writer).finish();
}

std::string encoded(std::initializer_list<std::int64_t> integers) {
  std::string bytes;
  for (const std::int64_t integer : integers) Encoder(bytes).integer(integer);
  return bytes;
}

void skip_all(const std::string& file) {
  FileReader reader(file);
  while (Decoder* in = reader.next()) in->skip(reader.record());
}

void expect_refused(const std::string& file, const std::string& cause) {
  EXPECT_THAT([&] { skip_all(file); }, refused(ErrorKind::invalid, cause));
}

TEST(AvroFile, KeepsRecordsAcrossBlocksInEveryCodec) {
  for (const Codec codec : {Codec::null, Codec::deflate, Codec::snappy, Codec::zstandard}) {
    std::vector<std::int64_t> numbers = {INT64_MIN, INT64_MAX, 0, -1};
    for (std::int64_t i = 0; i < 30'000; ++i) numbers.push_back(i * i * (i % 2 == 0 ? 977 : -3));
    FileWriter writer(record_of(R"("long")"), {{"owner", "tests"}}, codec);
    for (const std::int64_t number : numbers) writer.next().integer(number);
    const std::string file = std::move(writer).finish();

    FileReader reader(file);
    EXPECT_EQ(reader.header("owner"), "tests");
    std::vector<std::int64_t> read;
    while (Decoder* in = reader.next()) read.push_back(in->integer());
    EXPECT_EQ(read, numbers) << codec_name(codec);
  }
}

TEST(AvroFile, SkipsMapsNamedTypesAndBlocksThatStateTheirSize) {
  const std::string_view type = R"({"type":"record","name":"inner","namespace":"n","fields":[
      {"name":"a","type":{"type":"fixed","name":"pair","size":2}},{"name":"b","type":["null","n.pair"]},
      {"name":"c","type":{"type":"map","values":"long"}},{"name":"d","type":{"type":"array","items":"int"}}]})";
  const std::string array = encoded({-11, 13, 1, 2, 300, 4, 5, 6, 7, 8, 900, 10, 11, 0});
  EXPECT_NO_THROW(
      skip_all(file_of(type, "xy" + encoded({1}) + "zw" + encoded({1, 1}) + "k" + encoded({5, 0}) + array)));
}

TEST(AvroFile, RefusesSchemasThatCouldTakeForever) {
  expect_refused(file_of(R"({"type":"array","items":"null"})", encoded({INT64_MAX})), "no size");
  expect_refused(file_of(R"(["null","row"])", encoded({0})), "recursive");
  expect_refused(file_of(R"("null")", ""), "records with fields");
  std::string nested = R"("int")";
  for (std::size_t i = 0; i < limits::avro_depth; ++i) nested = fmt::format(R"({{"type":"array","items":{}}})", nested);
  expect_refused(file_of(nested, encoded({0})), "levels deep");
}

TEST(AvroFile, RefusesCountsAndLengthsThatLie) {
  expect_refused("PAR1", "not an Avro file");
  expect_refused(file_of(R"({"type":"array","items":"int"})", encoded({INT64_MIN, 0})), "past the end");
  expect_refused(file_of(R"("string")", encoded({-1})), "past the end");
  expect_refused(file_of(R"(["null","int"])", encoded({2})), "no such branch");
  expect_refused(file_of(R"("long")", std::string(11, '\x80')), "too long");
  expect_refused(file_of(R"("long")", encoded({1, 2})), "longer than its records");
}

TEST(AvroFile, RefusesABlockThatExpandsPastTheLimit) {
  expect_refused(file_of(R"("long")", std::string(limits::avro_block_bytes + 1, '\0'), Codec::zstandard), "more than");
}

TEST(AvroCodec, RefusesACutBlock) {
  for (const Codec codec : {Codec::deflate, Codec::snappy, Codec::zstandard}) {
    const std::string block = compress(codec, std::string(5000, 'a') + "tail");
    for (std::size_t size = 0; size < block.size(); ++size) {
      EXPECT_THAT([&] { Decompressor(codec).expand(block.substr(0, size)); }, refused(ErrorKind::invalid, "damaged"));
    }
  }
}

}  // namespace
}  // namespace nilas::iceberg::avro
