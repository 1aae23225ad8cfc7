#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"

namespace nilas::iceberg {

/// Writes one JSON object, whose parts may be text that was serialized earlier. Keys are written as they are given.
class JsonWriter {
 public:
  explicit JsonWriter(std::size_t expected_bytes);

  void number(std::string_view key, std::int64_t value);
  void string(std::string_view key, std::string_view value);
  void serialized(std::string_view key, std::string_view json_text);

  /// `append(item, text)` adds one element's JSON to the text.
  template <typename Items, typename Append>
  void array(std::string_view key, const Items& items, Append append) {
    serialized(key, "[");
    for (const auto& item : items) {
      append(item, text_);
      text_ += ',';
    }
    close(']');
  }

  /// Adds the unknown fields and gives up the text.
  std::string finish(const json::object& unknown_fields) &&;

 private:
  void close(char bracket);

  std::string text_;
};

void append_number(std::int64_t value, std::string& text);
/// In quotes, with escapes.
void append_string(std::string_view value, std::string& text);

}  // namespace nilas::iceberg
