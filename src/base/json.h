#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

namespace nilas {

namespace json = boost::json;

using StringMap = std::map<std::string, std::string, std::less<>>;

/// Parses text, keeping 64-bit integers exact. Throws `invalid`, naming `what` and the place, when it is malformed.
json::value parse_json(std::string_view text, std::string_view what);

std::string to_text(const json::value& value);
json::object to_json(const StringMap& map);
json::array to_json(const std::vector<std::string>& strings);

/// Converts to bool, int32_t, int64_t, string, StringMap, json::object, json::array, or a vector of string, int32_t
/// or int64_t. Throws `invalid`, naming `what`, when the value has another type or does not fit.
template <typename T>
T json_as(const json::value& value, std::string_view what);

/// Reads the fields of one JSON object, with errors that name the object and the field. A null counts as absent.
/// The value, `what` and the keys must outlive the reader.
class JsonFields {
 public:
  /// Throws `invalid` unless `value` is an object.
  JsonFields(const json::value& value, std::string_view what);

  const json::value* find(std::string_view key);
  const json::value& at(std::string_view key);
  /// The elements of an array field; none when it is absent.
  const json::array& elements(std::string_view key);

  template <typename T>
  T required(std::string_view key) {
    return json_as<T>(at(key), describe(key));
  }

  template <typename T>
  std::optional<T> optional(std::string_view key) {
    const json::value* value = find(key);
    return value != nullptr ? std::optional<T>(json_as<T>(*value, describe(key))) : std::nullopt;
  }

  /// The fields that nothing has asked for, so that they can survive a round trip.
  [[nodiscard]] json::object unread() const;

 private:
  [[nodiscard]] std::string describe(std::string_view key) const;

  const json::object* object_;
  std::string_view what_;
  std::vector<std::string_view> read_;
};

}  // namespace nilas
