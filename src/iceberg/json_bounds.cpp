#include "iceberg/json_bounds.h"

#include "base/error.h"
#include "base/limits.h"

namespace nilas::iceberg {
namespace {

void check_at_depth(const json::value& value, std::string_view what, std::size_t depth) {
  if (depth > limits::metadata_part_depth) {
    refuse("The JSON of {} is nested more than {} levels deep", what, limits::metadata_part_depth);
  }
  if (const json::string* text = value.if_string()) {
    check_string_length(*text, what);
  } else if (const json::array* array = value.if_array()) {
    for (const json::value& element : *array) check_at_depth(element, what, depth + 1);
  } else if (const json::object* object = value.if_object()) {
    for (const auto& [key, member] : *object) {
      check_key_length(key, what);
      check_at_depth(member, what, depth + 1);
    }
  }
}

}  // namespace

void check_json_bounds(const json::value& part, std::string_view what) {
  check_at_depth(part, what, 0);
}

void check_key_length(std::string_view key, std::string_view what) {
  if (key.size() > limits::metadata_key_bytes) {
    refuse("A name in {} is longer than {} bytes", what, limits::metadata_key_bytes);
  }
}

void check_string_length(std::string_view text, std::string_view what) {
  if (text.size() > limits::metadata_string_bytes) {
    refuse("A string in {} is longer than {} bytes", what, limits::metadata_string_bytes);
  }
}

}  // namespace nilas::iceberg
