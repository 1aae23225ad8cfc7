#include "worker/parquet/column_metrics.h"

#include <cmath>

#include "base/text.h"
#include "iceberg/values/binary.h"

namespace nilas::worker {
namespace {

using iceberg::TypeKind;

bool continues_code_point(char byte) {
  return (byte & 0xC0) == 0x80;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!continues_code_point(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

/// The next code point of UTF-8 after one, past the surrogates; nothing after the last.
std::optional<std::string> next_character(std::string_view character) {
  std::uint32_t code =
      static_cast<std::uint8_t>(character[0]) & (character.size() == 1 ? 0x7F : 0x7F >> character.size());
  for (const char byte : character.substr(1)) code = (code << 6U) | (byte & 0x3F);
  if (code == 0x10FFFF) return std::nullopt;
  code = code == 0xD7FF ? 0xE000 : code + 1;
  if (code < 0x80) return std::string(1, static_cast<char>(code));
  std::string next(2 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0), '\0');
  for (std::size_t at = next.size() - 1; at > 0; --at, code >>= 6U) next[at] = static_cast<char>(0x80 | (code & 0x3F));
  next[0] = static_cast<char>((0xFF00 >> next.size()) | code);
  return next;
}

/// The least text of no more characters that is above all that start with `prefix`.
std::optional<std::string> text_above(std::string_view prefix) {
  while (!prefix.empty()) {
    std::size_t last = prefix.size() - 1;
    while (continues_code_point(prefix[last])) --last;
    if (const auto next = next_character(prefix.substr(last))) return std::string(prefix.substr(0, last)) + *next;
    prefix = prefix.substr(0, last);
  }
  return std::nullopt;
}

std::optional<std::string> bytes_above(std::string_view prefix) {
  std::string above(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (above.empty()) return std::nullopt;
  above.back() = static_cast<char>(above.back() + 1);
  return above;
}

std::optional<std::string> bound(const iceberg::Type& type, const iceberg::Value& value, std::size_t length,
                                 bool is_upper) {
  if (!fits(type, iceberg::view_of(value))) return std::nullopt;
  if (type.kind != TypeKind::string && type.kind != TypeKind::binary)
    return encode_value(type, iceberg::view_of(value));
  const std::string_view whole = std::get<std::string>(value);
  const bool is_text = type.kind == TypeKind::string;
  const std::string_view prefix = is_text ? first_characters(whole, length) : whole.substr(0, length);
  // Java cannot plan a scan over a bound that is not UTF-8.
  if (is_text && !is_utf8(prefix)) return std::nullopt;
  if (!is_upper || prefix.size() == whole.size()) return std::string(prefix);
  return is_text ? text_above(prefix) : bytes_above(prefix);
}

}  // namespace

void ColumnMetrics::add_rows(const Column& column, std::size_t first, std::size_t last) {
  if (!mode_.counts) return;
  const std::size_t begin = column.first_value(first);
  const std::size_t end = column.first_value(last);
  entries_ += static_cast<std::int64_t>(last - first);
  values_ += static_cast<std::int64_t>(end - begin);
  if (leaf_.physical == Physical::float32) add_floats(std::span(column.as<float>() + begin, end - begin));
  if (leaf_.physical == Physical::float64) add_floats(std::span(column.as<double>() + begin, end - begin));
  if (leaf_.shape.width != 0 && leaf_.shape.width <= longest_statistic_bytes) return;
  for (std::size_t value = begin; value < end; ++value) {
    if (column.value(value).size() > longest_statistic_bytes) include(column.value(value));
  }
}

template <typename Float>
void ColumnMetrics::add_floats(std::span<const Float> values) {
  std::optional<std::pair<Float, Float>> range;
  for (const Float value : values) {
    if (std::isnan(value)) {
      ++nans_;
    } else if (!range) {
      range = {value, value};
    } else {
      if (value < range->first || (value == range->first && std::signbit(value))) range->first = value;
      if (value > range->second || (value == range->second && !std::signbit(value))) range->second = value;
    }
  }
  if (!range) return;
  include(double{range->first});
  include(double{range->second});
}

void ColumnMetrics::add_chunk(const Chunk& chunk) {
  bytes_ += chunk.bytes;
  if (mode_.bound_length == 0 || leaf_.is_floating()) return;
  bounds_known_ = bounds_known_ && chunk.has_statistics;
  // A bound is missing when there is no value, or when it is a long one, which `add_rows` has seen.
  if (chunk.min) include(decode(leaf_, *chunk.min));
  if (chunk.max) include(decode(leaf_, *chunk.max));
}

void ColumnMetrics::include(const iceberg::ValueView& value) {
  if (iceberg::is_null(min_) || iceberg::compare(value, iceberg::view_of(min_)) < 0) min_ = iceberg::copy_of(value);
  if (iceberg::compare(value, iceberg::view_of(max_)) > 0) max_ = iceberg::copy_of(value);
}

void ColumnMetrics::write_to(iceberg::Metrics& metrics) const {
  const std::int32_t id = leaf_.field().id;
  if (id >= 0 && (mode_.counts || leaf_.shape.max_rep > 0)) metrics.column_sizes.emplace_back(id, bytes_);
  if (!mode_.counts) return;
  metrics.value_counts.emplace_back(id, entries_);
  metrics.null_value_counts.emplace_back(id, entries_ - values_);
  if (leaf_.is_floating()) metrics.nan_value_counts.emplace_back(id, nans_);

  const iceberg::Type& type = leaf_.type();
  const bool is_spatial = type.kind == TypeKind::geometry || type.kind == TypeKind::geography;
  if (mode_.bound_length == 0 || !bounds_known_ || is_spatial || iceberg::is_null(min_)) return;
  if (auto lower = bound(type, min_, mode_.bound_length, false)) metrics.lower_bounds.emplace_back(id, *lower);
  if (auto upper = bound(type, max_, mode_.bound_length, true)) metrics.upper_bounds.emplace_back(id, *upper);
}

}  // namespace nilas::worker
