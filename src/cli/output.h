#pragma once

#include "base/json.h"
#include "cli/command.h"

/// What commands print: JSON with --json, else text for people, in which control characters are escaped.
namespace nilas::cli {

enum class Shown : std::uint8_t {
  /// An array is joined by commas, a boolean is yes or no, and an absent value is a dash.
  plain,
  /// From `iso_time`, to the second.
  time,
  bytes,
  /// From milliseconds.
  duration,
  on_off,
};

/// One field of a JSON object, for people.
struct Column {
  std::string_view heading;
  std::string_view field;
  Shown shown = Shown::plain;
};

/// `items` are objects, a row each. `when_empty` is a sentence for people, on standard error.
void print_list(const Arguments& arguments, const json::array& items, const std::vector<Column>& columns,
                std::string_view when_empty);
/// A line for each of `columns` that `item` has.
void print_item(const Arguments& arguments, const json::object& item, const std::vector<Column>& columns);
/// The result of a change: `result` for scripts, `sentence` for people.
void print_result(const Arguments& arguments, const json::value& result, std::string_view sentence);

/// Rows in columns that line up on a terminal, wide characters included.
void print_aligned(const std::vector<std::vector<std::string>>& rows);
void print_line(std::string_view text);
/// Throws when standard output does not take it, as on a full disk.
void print_verbatim(std::string_view text);

/// 90s, 12h, 7d: in the largest unit that is exact.
std::string format_duration(std::int64_t ms);

inline constexpr Option yes_option{"--yes", "Do not ask for confirmation", Takes::nothing};
/// For a command that has the `yes_option`. Asks on standard error, and throws unless the answer is yes.
void confirm(const Arguments& arguments, std::string_view question);

}  // namespace nilas::cli
