#include "iceberg/avro/container.h"

#include "base/error.h"
#include "base/ids.h"
#include "base/limits.h"

namespace nilas::iceberg::avro {
namespace {

constexpr std::string_view magic = "Obj\x01";
constexpr std::size_t marker_bytes = 16;
constexpr std::size_t written_block_bytes = 64 * limits::kib;

Header read_header(Decoder& file) {
  if (file.remaining() < magic.size() || file.raw(magic.size()) != magic) refuse("The file is not an Avro file");
  Header header;
  std::size_t total = 0;
  while (const std::size_t count = file.block(total)) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view key = file.bytes();
      header.emplace_back(key, file.bytes());
    }
  }
  return header;
}

}  // namespace

FileReader::FileReader(std::string_view file)
    : file_(file),
      header_(read_header(file_)),
      marker_(file_.raw(marker_bytes)),
      schema_(FileSchema::shared(header("avro.schema").value_or(""))),
      decompressor_(parse_codec(header("avro.codec").value_or("null"))) {
  if (record().fields.empty()) refuse("The Avro file does not hold records with fields");
}

std::optional<std::string_view> FileReader::header(std::string_view key) const {
  for (const auto& [name, value] : header_) {
    if (name == key) return value;
  }
  return std::nullopt;
}

Decoder* FileReader::next() {
  while (records_left_ == 0) {
    if (!next_block()) return nullptr;
  }
  --records_left_;
  return &block_;
}

bool FileReader::next_block() {
  if (block_.remaining() != 0) Decoder::damaged("a block is longer than its records");
  if (file_.remaining() == 0) return false;
  records_left_ = static_cast<std::size_t>(file_.integer());
  const std::string_view stored = file_.bytes();
  if (file_.raw(marker_bytes) != marker_) Decoder::damaged("a block does not end with the file's marker");
  block_ = Decoder(decompressor_.expand(stored));
  if (records_left_ > block_.remaining()) Decoder::damaged("a block is shorter than its records");
  expanded_bytes_ += block_.remaining();
  if (expanded_bytes_ > limits::avro_file_bytes) {
    refuse("The Avro file holds more than {} bytes", limits::avro_file_bytes);
  }
  return true;
}

FileWriter::FileWriter(std::string_view schema, Header header, Codec codec)
    : codec_(codec), marker_(random_bytes(marker_bytes)), file_(magic) {
  header.emplace_back("avro.schema", schema);
  header.emplace_back("avro.codec", codec_name(codec));
  start(header);
}

FileWriter::FileWriter(const FileReader& model)
    : codec_(parse_codec(model.header("avro.codec").value_or("null"))), marker_(model.marker()), file_(magic) {
  start(model.whole_header());
}

void FileWriter::start(const Header& header) {
  Encoder out(file_);
  out.items(header, [&](const auto& entry) {
    out.bytes(entry.first);
    out.bytes(entry.second);
  });
  out.raw(marker_);
}

Encoder FileWriter::next() {
  if (block_.size() >= written_block_bytes) flush();
  ++block_records_;
  return Encoder(block_);
}

void FileWriter::flush() {
  Encoder out(file_);
  out.integer(std::exchange(block_records_, 0));
  out.bytes(compress(codec_, block_));
  out.raw(marker_);
  block_.clear();
}

std::string FileWriter::finish() && {
  if (block_records_ > 0) flush();
  return std::move(file_);
}

}  // namespace nilas::iceberg::avro
