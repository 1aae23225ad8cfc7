#include "iceberg/values/calendar.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "iceberg/values/value.h"

namespace nilas::iceberg {
namespace {

// <chrono> stops at the year 32767 and Iceberg's dates do not, but the calendar repeats every 400 years.
constexpr std::int64_t cycle_years = 400;
constexpr std::int64_t cycle_days = 146'097;

struct Date {
  std::int64_t year;
  unsigned month;
  unsigned day;
};

Date date_of(std::int64_t day) {
  const std::int64_t cycles = floor_divide(day, cycle_days);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day - (cycles * cycle_days)))};
  return {.year = static_cast<int>(date.year()) + (cycles * cycle_years),
          .month = static_cast<unsigned>(date.month()),
          .day = static_cast<unsigned>(date.day())};
}

std::string format_date(std::int64_t day) {
  const Date date = date_of(day);
  const std::string_view sign = date.year < 0 ? "-" : date.year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", sign, std::abs(date.year), date.month, date.day);
}

std::string format_time(std::int64_t ticks, std::int64_t per_second) {
  const std::int64_t seconds = ticks / per_second;
  return fmt::format("{:02}:{:02}:{:02}.{:0{}}", seconds / 3600, seconds / 60 % 60, seconds % 60, ticks % per_second,
                     per_second == 1'000'000 ? 6 : 9);
}

/// Reads the parts of ISO 8601 text. After a mistake it gives harmless numbers, and `succeeded` is false.
class IsoReader {
 public:
  explicit IsoReader(std::string_view text) : text_(text) {}

  [[nodiscard]] bool succeeded() const { return valid_ && text_.empty(); }

  void expect(char letter) { valid_ = take(letter) && valid_; }

  std::int64_t days() {
    const bool negative = take('-');
    const bool is_signed = negative || take('+');
    const std::int64_t digits = number(is_signed ? std::clamp<std::size_t>(digits_ahead(), 4, 9) : 4, 999'999'999);
    const std::int64_t year = negative ? -digits : digits;
    expect('-');
    const auto month = std::chrono::month(static_cast<unsigned>(number(2, 12)));
    expect('-');
    const auto day = std::chrono::day(static_cast<unsigned>(number(2, 31)));
    const std::int64_t cycles = floor_divide(year, cycle_years);
    const auto date = std::chrono::year(static_cast<int>(year - (cycles * cycle_years))) / month / day;
    valid_ = valid_ && date.ok();
    return valid_ ? std::chrono::sys_days(date).time_since_epoch().count() + (cycles * cycle_days) : 0;
  }

  std::int64_t ticks_of_day(std::int64_t per_second) {
    const std::int64_t seconds = clock_seconds();
    std::int64_t nanos = 0;
    if (take('.')) {
      const std::size_t digits = std::clamp<std::size_t>(digits_ahead(), 1, 9);
      nanos = number(digits, 999'999'999);
      for (std::size_t i = digits; i < 9; ++i) nanos *= 10;
    }
    const std::int64_t nanos_per_tick = 1'000'000'000 / per_second;
    valid_ = valid_ && nanos % nanos_per_tick == 0;
    return (seconds * per_second) + (nanos / nanos_per_tick);
  }

  std::int64_t offset_seconds() {
    if (take('Z')) return 0;
    if (take('-')) return -clock_seconds();
    expect('+');
    return clock_seconds();
  }

 private:
  bool take(char letter) {
    if (!text_.starts_with(letter)) return false;
    text_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] std::size_t digits_ahead() const {
    return std::min(text_.find_first_not_of("0123456789"), text_.size());
  }

  std::int64_t number(std::size_t digits, std::int64_t most) {
    valid_ = valid_ && digits_ahead() >= digits;
    if (!valid_) return 0;
    std::int64_t value = 0;
    for (const char digit : text_.substr(0, digits)) value = (value * 10) + (digit - '0');
    text_.remove_prefix(digits);
    valid_ = value <= most;
    return value;
  }

  std::int64_t clock_seconds() {
    const std::int64_t hours = number(2, 23);
    expect(':');
    const std::int64_t minutes = number(2, 59);
    return (hours * 3600) + (minutes * 60) + (take(':') ? number(2, 59) : 0);
  }

  std::string_view text_;
  bool valid_ = true;
};

bool is_zoned(TypeKind type) {
  return type == TypeKind::timestamptz || type == TypeKind::timestamptz_ns;
}

}  // namespace

std::int64_t month_of_day(std::int32_t day) {
  const Date date = date_of(day);
  return ((date.year - 1970) * 12) + date.month - 1;
}

std::string format_temporal(TypeKind type, std::int64_t value) {
  if (type == TypeKind::date) return format_date(static_cast<std::int32_t>(value));
  const std::int64_t per_day = seconds_per_day * ticks_per_second(type);
  std::string time = format_time(((value % per_day) + per_day) % per_day, ticks_per_second(type));
  if (type == TypeKind::time) return time;
  return fmt::format("{}T{}{}", format_date(floor_divide(value, per_day)), time, is_zoned(type) ? "+00:00" : "");
}

std::optional<std::int64_t> parse_temporal(TypeKind type, std::string_view text) {
  IsoReader reader(text);
  const std::int64_t per_second = ticks_per_second(type);
  Int128 value = type == TypeKind::time ? reader.ticks_of_day(per_second) : reader.days();
  if (type != TypeKind::time && type != TypeKind::date) {
    reader.expect('T');
    value = (value * seconds_per_day * per_second) + reader.ticks_of_day(per_second);
    if (is_zoned(type)) value -= Int128{reader.offset_seconds()} * per_second;
  }
  const auto result = static_cast<std::int64_t>(value);
  const bool in_range = result == value && (type != TypeKind::date || std::in_range<std::int32_t>(result));
  return reader.succeeded() && in_range ? std::optional(result) : std::nullopt;
}

}  // namespace nilas::iceberg
