#include "iceberg/json_writer.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace nilas::iceberg {

JsonWriter::JsonWriter(std::size_t expected_bytes) {
  text_.reserve(expected_bytes);
  text_ += '{';
}

void JsonWriter::number(std::string_view key, std::int64_t value) {
  serialized(key, "");
  append_number(value, text_);
}

void JsonWriter::string(std::string_view key, std::string_view value) {
  serialized(key, "");
  append_string(value, text_);
}

void JsonWriter::serialized(std::string_view key, std::string_view json_text) {
  text_.append(text_.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(json_text);
}

std::string JsonWriter::finish(const json::object& unknown_fields) && {
  for (const auto& [key, value] : unknown_fields) {
    if (text_.size() > 1) text_ += ',';
    append_string(key, text_);
    text_.append(":").append(to_text(value));
  }
  close('}');
  return std::move(text_);
}

void JsonWriter::close(char bracket) {
  if (text_.ends_with(',')) text_.pop_back();
  text_ += bracket;
}

void append_number(std::int64_t value, std::string& text) {
  const fmt::format_int digits(value);
  text.append(digits.data(), digits.size());
}

void append_string(std::string_view value, std::string& text) {
  // Without a branch, so that it takes many bytes at a time. Paths, which are most of these, need no escape.
  std::uint8_t escapes = 0;
  for (const unsigned char byte : value)
    escapes |= std::uint8_t{byte < ' '} | std::uint8_t{byte == '"'} | std::uint8_t{byte == '\\'};
  if (escapes == 0) {
    text.append(1, '"').append(value).append(1, '"');
  } else {
    text += json::serialize(json::string_view(value));
  }
}

}  // namespace nilas::iceberg
