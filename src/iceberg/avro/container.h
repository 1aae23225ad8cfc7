#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "iceberg/avro/codec.h"
#include "iceberg/avro/decoder.h"
#include "iceberg/avro/encoder.h"

namespace nilas::iceberg::avro {

/// The keys and values in a file's header.
using Header = std::vector<std::pair<std::string_view, std::string_view>>;

/// Reads an object container file of records, a block at a time. Every call throws `invalid` for a damaged file.
class FileReader {
 public:
  /// `file` must outlive the reader.
  explicit FileReader(std::string_view file);

  [[nodiscard]] std::optional<std::string_view> header(std::string_view key) const;
  [[nodiscard]] const Header& whole_header() const { return header_; }
  [[nodiscard]] std::string_view marker() const { return marker_; }
  /// The type of the file's records.
  [[nodiscard]] const Node& record() const { return schema_->root(); }

  /// A decoder at the next record, which the caller must consume whole; null after the last.
  Decoder* next();

 private:
  bool next_block();

  Decoder file_;
  Header header_;
  std::string_view marker_;
  std::shared_ptr<const FileSchema> schema_;
  Decompressor decompressor_;
  Decoder block_{{}};
  std::size_t records_left_ = 0;
  std::size_t expanded_bytes_ = 0;
};

/// Builds an object container file in memory.
class FileWriter {
 public:
  FileWriter(std::string_view schema, Header header, Codec codec);
  /// With the header and the marker of another file, so that the same records give the same bytes each time.
  explicit FileWriter(const FileReader& model);

  /// An encoder for one more record, which the caller must write whole before the next call.
  Encoder next();
  /// The file's size so far, with the last block counted before its compression.
  [[nodiscard]] std::size_t size() const { return file_.size() + block_.size(); }
  std::string finish() &&;

 private:
  void start(const Header& header);
  void flush();

  Codec codec_;
  std::string marker_;
  std::string file_;
  std::string block_;
  std::int64_t block_records_ = 0;
};

}  // namespace nilas::iceberg::avro
