#include "parquet_rows.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/stream_reader.h>
#include <parquet/stream_writer.h>

namespace nilas::crash {

std::string parquet_with(std::int64_t id) {
  using namespace parquet;
  const auto column = schema::PrimitiveNode::Make("id", Repetition::OPTIONAL, LogicalType::None(), Type::INT64, -1, 1);
  const auto root = schema::GroupNode::Make("table", Repetition::REQUIRED, {column});
  const auto output = ::arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto file = ParquetFileWriter::Open(output, std::static_pointer_cast<schema::GroupNode>(root));
  const std::int16_t present = 1;
  dynamic_cast<Int64Writer&>(*file->AppendRowGroup()->NextColumn()).WriteBatch(1, &present, nullptr, &id);
  file->Close();
  return output->Finish().ValueOrDie()->ToString();
}

std::vector<std::int64_t> ids_in(std::string file) {
  const auto input = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(file)));
  std::vector<std::int64_t> ids;
  for (parquet::StreamReader reader(parquet::ParquetFileReader::Open(input)); !reader.eof(); reader.EndRow()) {
    reader >> ids.emplace_back();
  }
  return ids;
}

}  // namespace nilas::crash
