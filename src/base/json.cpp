#include "base/json.h"

#include <algorithm>

#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"

namespace nilas {
namespace {

[[noreturn]] void wrong_type(const json::value& value, std::string_view what, std::string_view wanted) {
  if (value.is_number()) refuse("{} must be {}, not {}", what, wanted, to_text(value));
  refuse("{} must be {}, not a JSON {}", what, wanted, std::string_view(json::to_string(value.kind())));
}

const json::object& object_of(const json::value& value, std::string_view what) {
  if (!value.is_object()) wrong_type(value, what, "an object");
  return value.get_object();
}

const json::array& array_of(const json::value& value, std::string_view what) {
  if (!value.is_array()) wrong_type(value, what, "an array");
  return value.get_array();
}

}  // namespace

json::value parse_json(std::string_view text, std::string_view what) {
  json::parse_options options;
  options.max_depth = limits::json_depth;
  options.numbers = json::number_precision::precise;
  json::parser parser({}, options);
  boost::system::error_code error;
  const std::size_t offset = parser.write(text, error);
  if (error == json::error::too_deep) refuse("{} is nested more than {} levels deep", what, limits::json_depth);
  if (error) refuse("{} is not valid JSON: {} at byte {}", what, error.message(), offset);
  return parser.release();
}

std::string to_text(const json::value& value) {
  return json::serialize(value);
}

json::object to_json(const StringMap& map) {
  json::object object(map.size());
  for (const auto& [key, value] : map) object.emplace(key, value);
  return object;
}

json::array to_json(const std::vector<std::string>& strings) {
  json::array array(strings.begin(), strings.end());
  return array;
}

template <typename T>
T json_as(const json::value& value, std::string_view what) {
  if constexpr (std::same_as<T, bool>) {
    if (!value.is_bool()) wrong_type(value, what, "true or false");
    return value.get_bool();
  } else if constexpr (std::integral<T>) {
    if (!(value.is_int64() || value.is_uint64()) || !value.try_to_number<T>()) {
      wrong_type(value, what, sizeof(T) == 4 ? "a 32-bit integer" : "a 64-bit integer");
    }
    return value.to_number<T>();
  } else if constexpr (std::same_as<T, std::string>) {
    if (!value.is_string()) wrong_type(value, what, "a string");
    return std::string(value.get_string());
  } else if constexpr (std::same_as<T, json::object>) {
    return object_of(value, what);
  } else if constexpr (std::same_as<T, json::array>) {
    return array_of(value, what);
  } else if constexpr (std::same_as<T, StringMap>) {
    StringMap map;
    for (const auto& [key, item] : object_of(value, what)) {
      if (!item.is_string()) wrong_type(item, fmt::format("'{}' in {}", std::string_view(key), what), "a string");
      map.emplace(key, item.get_string());
    }
    return map;
  } else {
    T items;
    const std::string element = fmt::format("Each element of {}", what);
    for (const json::value& item : array_of(value, what)) {
      items.push_back(json_as<typename T::value_type>(item, element));
    }
    return items;
  }
}

template bool json_as(const json::value&, std::string_view);
template std::int32_t json_as(const json::value&, std::string_view);
template std::int64_t json_as(const json::value&, std::string_view);
template std::string json_as(const json::value&, std::string_view);
template StringMap json_as(const json::value&, std::string_view);
template json::object json_as(const json::value&, std::string_view);
template json::array json_as(const json::value&, std::string_view);
template std::vector<std::string> json_as(const json::value&, std::string_view);
template std::vector<std::int32_t> json_as(const json::value&, std::string_view);
template std::vector<std::int64_t> json_as(const json::value&, std::string_view);

JsonFields::JsonFields(const json::value& value, std::string_view what)
    : object_(&object_of(value, what)), what_(what) {
  read_.reserve(object_->size());
}

const json::value* JsonFields::find(std::string_view key) {
  const json::value* value = object_->if_contains(key);
  if (value == nullptr) return nullptr;
  read_.push_back(key);
  return value->is_null() ? nullptr : value;
}

const json::value& JsonFields::at(std::string_view key) {
  const json::value* value = find(key);
  if (value == nullptr) refuse("{} is missing", describe(key));
  return *value;
}

const json::array& JsonFields::elements(std::string_view key) {
  static const json::array none;
  const json::value* value = find(key);
  return value != nullptr ? array_of(*value, describe(key)) : none;
}

json::object JsonFields::unread() const {
  json::object rest;
  for (const auto& [key, value] : *object_) {
    if (!std::ranges::contains(read_, std::string_view(key))) rest.emplace(key, value);
  }
  return rest;
}

std::string JsonFields::describe(std::string_view key) const {
  return fmt::format("'{}' of {}", key, what_);
}

}  // namespace nilas
