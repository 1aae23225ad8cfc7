#pragma once

#include <string_view>
#include <type_traits>
#include <vector>

#include "base/json.h"

// The steps that the codecs of table and view metadata share.
namespace nilas::iceberg {

/// Parses each element of an array field; none when it is absent.
template <typename Parse>
auto parse_each_if_any(JsonFields& fields, std::string_view key, Parse parse) {
  const json::array& elements = fields.elements(key);
  std::vector<std::invoke_result_t<Parse, const json::value&>> items;
  items.reserve(elements.size());
  for (const json::value& element : elements) items.push_back(parse(element));
  return items;
}

/// Parses each element of an array field. Throws `invalid` when it is absent.
template <typename Parse>
auto parse_each(JsonFields& fields, std::string_view key, Parse parse) {
  fields.at(key);
  return parse_each_if_any(fields, key, parse);
}

template <typename Item, typename Render>
json::array array_of(const std::vector<Item>& items, Render render) {
  json::array array;
  array.reserve(items.size());
  for (const Item& item : items) array.emplace_back(render(item));
  return array;
}

/// `known`, followed by the fields that were not understood when the same object was read.
inline json::object with_unknown_fields(json::object known, const json::object& unknown) {
  for (const auto& [key, value] : unknown) known.emplace(key, value);
  return known;
}

/// `object` without its null fields, which Java does not take for absent ones.
inline json::object without_nulls(const json::object& object) {
  json::object rest;
  for (const auto& [key, value] : object) {
    if (!value.is_null()) rest.emplace(key, value);
  }
  return rest;
}

}  // namespace nilas::iceberg
