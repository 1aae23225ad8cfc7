#include "worker/parquet/conversion.h"

#include <parquet/schema.h>

#include "base/error.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"
#include "worker/parquet/file_schema.h"

namespace nilas::worker {
namespace {

using iceberg::Int128;
using iceberg::TypeKind;
using parquet::LogicalType;

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
constexpr std::int64_t julian_day_of_epoch = 2'440'588;

std::optional<std::int64_t> unchanged_if(bool fits) {
  return fits ? std::optional<std::int64_t>(1) : std::nullopt;
}

std::optional<std::int64_t> unit_factor(LogicalType::TimeUnit::unit from, TypeKind to) {
  std::int64_t per_second = nanoseconds_per_second;
  if (from == LogicalType::TimeUnit::MILLIS) per_second = 1000;
  if (from == LogicalType::TimeUnit::MICROS) per_second = 1'000'000;
  const std::int64_t factor = iceberg::ticks_per_second(to) / per_second;
  return factor > 0 ? std::optional(factor) : std::nullopt;
}

/// Whether the column holds plain integers, which its physical type reads rightly as signed.
bool is_plain_integer(const parquet::ColumnDescriptor& from) {
  const LogicalType& logical = *from.logical_type();
  if (!logical.is_int()) return logical.is_none();
  const auto& integer = static_cast<const parquet::IntLogicalType&>(logical);
  return integer.is_signed() || integer.bit_width() < 32;
}

/// Nothing when the column cannot be read as the type.
std::optional<std::int64_t> factor_of(const parquet::ColumnDescriptor& from, const iceberg::Type& to) {
  using parquet::Type;
  const LogicalType& logical = *from.logical_type();
  const Type::type physical = from.physical_type();
  const bool is_int32 = physical == Type::INT32 && is_plain_integer(from);
  const bool is_int64 = physical == Type::INT64 && is_plain_integer(from);
  const bool is_fixed = physical == Type::FIXED_LEN_BYTE_ARRAY && !logical.is_decimal();
  switch (to.kind) {
    case TypeKind::boolean: return unchanged_if(physical == Type::BOOLEAN);
    case TypeKind::int32: return unchanged_if(is_int32);
    case TypeKind::int64: return unchanged_if(is_int32 || is_int64);
    case TypeKind::float32: return unchanged_if(physical == Type::FLOAT);
    case TypeKind::float64: return unchanged_if(physical == Type::FLOAT || physical == Type::DOUBLE);
    case TypeKind::date: return unchanged_if(logical.is_date() || is_int32);
    case TypeKind::decimal:
      return unchanged_if(logical.is_decimal() && from.type_scale() == to.scale &&
                          from.type_precision() <= to.precision);
    case TypeKind::time:
      if (!logical.is_time()) return unchanged_if(is_int64);
      return unit_factor(static_cast<const parquet::TimeLogicalType&>(logical).time_unit(), to.kind);
    case TypeKind::timestamp:
    case TypeKind::timestamp_ns:
      if (logical.is_date()) return iceberg::seconds_per_day * iceberg::ticks_per_second(to.kind);
      [[fallthrough]];
    case TypeKind::timestamptz:
    case TypeKind::timestamptz_ns:
      if (!logical.is_timestamp()) return unchanged_if(physical == Type::INT96 || is_int64);
      return unit_factor(static_cast<const parquet::TimestampLogicalType&>(logical).time_unit(), to.kind);
    case TypeKind::uuid: return unchanged_if(is_fixed && from.type_length() == 16);
    case TypeKind::fixed: return unchanged_if(is_fixed && from.type_length() == to.length);
    default: return unchanged_if(is_fixed || (physical == Type::BYTE_ARRAY && !logical.is_decimal()));
  }
}

std::int64_t checked_factor(const parquet::ColumnDescriptor& from, const Leaf& to) {
  const std::optional<std::int64_t> factor = factor_of(from, to.type());
  if (!factor) {
    fail(ErrorKind::unsupported, "its column {} is stored as {} ({}), which is not a {}", from.path()->ToDotString(),
         parquet::TypeToString(from.physical_type()), from.logical_type()->ToString(), type_name(to.type()));
  }
  return *factor;
}

[[noreturn]] void fail_out_of_range(const Leaf& leaf) {
  fail(ErrorKind::unsupported, "its column {} has a value that is too large for a {}", leaf.field().name,
       type_name(leaf.type()));
}

}  // namespace

Conversion::Conversion(const parquet::ColumnDescriptor& from, const Leaf& to)
    : to_(to),
      from_width_(from.type_length()),
      factor_(checked_factor(from, to)),
      is_copy_(factor_ == 1 && to.physical < Physical::fixed && from.physical_type() == parquet_type(to.physical)) {}

void Conversion::add(std::span<const bool> values, Column& column) const {
  for (const bool value : values) add_value(to_, value, column);
}

void Conversion::add(std::span<const std::int32_t> values, Column& column) const {
  for (const std::int32_t value : values) add_integer(Int128{value} * factor_, column);
}

void Conversion::add(std::span<const std::int64_t> values, Column& column) const {
  for (const std::int64_t value : values) add_integer(Int128{value} * factor_, column);
}

void Conversion::add(std::span<const float> values, Column& column) const {
  for (const float value : values) add_value(to_, double{value}, column);
}

void Conversion::add(std::span<const double> values, Column& column) const {
  for (const double value : values) add_value(to_, value, column);
}

void Conversion::add(std::span<const parquet::Int96> values, Column& column) const {
  const std::int64_t per_second = iceberg::ticks_per_second(to_.type().kind);
  for (const parquet::Int96& value : values) {
    std::int64_t nanoseconds = 0;
    std::memcpy(&nanoseconds, &value, sizeof(nanoseconds));
    const Int128 day = static_cast<std::int32_t>(value.value[2]) - julian_day_of_epoch;
    add_integer((day * iceberg::seconds_per_day * per_second) + (nanoseconds / (nanoseconds_per_second / per_second)),
                column);
  }
}

void Conversion::add(std::span<const parquet::ByteArray> values, Column& column) const {
  if (to_.physical != Physical::bytes) {
    for (const parquet::ByteArray& value : values) add_bytes(std::string_view(value), column);
    return;
  }
  std::size_t end = column.bytes.size();
  std::uint32_t* ends = column.ends.extend(values.size());
  for (const parquet::ByteArray& value : values) *ends++ = static_cast<std::uint32_t>(end += value.len);
  char* to = column.bytes.extend(end - column.bytes.size());
  for (const parquet::ByteArray& value : values) {
    if (value.len == 1) {
      *to++ = static_cast<char>(*value.ptr);
    } else {
      to = std::copy_n(reinterpret_cast<const char*>(value.ptr), value.len, to);
    }
  }
}

void Conversion::add(std::span<const parquet::FixedLenByteArray> values, Column& column) const {
  for (const auto& value : values) add_bytes({reinterpret_cast<const char*>(value.ptr), from_width_}, column);
}

void Conversion::add_integer(Int128 value, Column& column) const {
  const Int128 sign = value >> ((8 * to_.shape.width) - 1);
  if (sign != 0 && sign != -1) fail_out_of_range(to_);
  add_value(to_, value, column);
}

void Conversion::add_bytes(std::string_view value, Column& column) const {
  if (to_.type().kind != TypeKind::decimal) return column.add_bytes(value);
  const std::optional<Int128> unscaled = iceberg::decode_unscaled(value);
  if (!unscaled) fail_out_of_range(to_);
  add_integer(*unscaled, column);
}

}  // namespace nilas::worker
