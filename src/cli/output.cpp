#include "cli/output.h"

#include <array>
#include <clocale>
#include <cwchar>

#include <fmt/format.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

namespace nilas::cli {
namespace {

struct Cell {
  std::string text;
  std::size_t width = 0;
};

/// Also escapes the characters beyond ASCII that steer a terminal, or turn the text around.
Cell for_terminal(std::string_view raw) {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(utf8);
  const std::string text = printable(raw);
  Cell cell;
  for (std::string_view rest = text; !rest.empty();) {
    wchar_t c = 0;
    std::mbstate_t state{};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe with a state of its own.
    const std::size_t decoded = std::mbrtowc(&c, rest.data(), rest.size(), &state);
    const std::size_t length = decoded <= rest.size() ? decoded : 1;
    const bool steers = (c >= 0x80 && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    const std::string shown = steers ? fmt::format("\\u{:04x}", int{c}) : std::string(rest.substr(0, length));
    cell.text += shown;
    cell.width += steers ? shown.size() : std::abs(::wcwidth(c));
    rest.remove_prefix(length);
  }
  ::uselocale(before);
  return cell;
}

std::string plain(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (!value.is_array()) return to_text(value);
  std::vector<std::string> pieces;
  for (const json::value& each : value.get_array()) pieces.push_back(plain(each));
  return join(pieces, ", ");
}

std::string shown(const json::object& item, const Column& column) {
  const json::value* value = item.if_contains(column.field);
  if (value == nullptr || value->is_null()) return "-";
  std::string text = plain(*value);
  switch (column.shown) {
    case Shown::plain: return text.empty() ? "-" : text;
    case Shown::time: return text.size() < 19 ? text : fmt::format("{} {} UTC", text.substr(0, 10), text.substr(11, 8));
    case Shown::bytes: return spell_bytes(json_as<std::int64_t>(*value, column.field));
    case Shown::duration: return format_duration(json_as<std::int64_t>(*value, column.field));
    case Shown::on_off: return json_as<bool>(*value, column.field) ? "on" : "off";
  }
  std::unreachable();
}

bool printed_json(const Arguments& arguments, const json::value& value) {
  if (arguments.has("--json")) print_verbatim(to_text(value) + '\n');
  return arguments.has("--json");
}

}  // namespace

void print_list(const Arguments& arguments, const json::array& items, const std::vector<Column>& columns,
                std::string_view when_empty) {
  if (printed_json(arguments, items)) return;
  if (items.empty()) {
    fmt::println(stderr, "{}", for_terminal(when_empty).text);
    return;
  }
  std::vector<std::vector<std::string>> rows(1);
  for (const Column& column : columns) rows.back().emplace_back(column.heading);
  for (const json::value& item : items) {
    rows.emplace_back();
    for (const Column& column : columns) rows.back().push_back(shown(item.as_object(), column));
  }
  print_aligned(rows);
}

void print_item(const Arguments& arguments, const json::object& item, const std::vector<Column>& columns) {
  if (printed_json(arguments, item)) return;
  std::vector<std::vector<std::string>> rows;
  for (const Column& column : columns) {
    if (item.contains(column.field)) rows.push_back({std::string(column.heading), shown(item, column)});
  }
  print_aligned(rows);
}

void print_result(const Arguments& arguments, const json::value& result, std::string_view sentence) {
  if (!printed_json(arguments, result)) print_line(sentence);
}

void print_aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], for_terminal(row[i]).width);
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::size_t gap = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Cell cell = for_terminal(row[i]);
      if (!cell.text.empty()) text.append(std::exchange(gap, 0), ' ').append(cell.text);
      gap += widths[i] - cell.width + 2;
    }
    text += '\n';
  }
  print_verbatim(text);
}

void print_line(std::string_view text) {
  print_verbatim(for_terminal(text).text + '\n');
}

void print_verbatim(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_errno("write to", "standard output");
  }
}

std::string format_duration(std::int64_t ms) {
  for (const auto& [length, unit] : {std::pair{day_ms, 'd'}, {hour_ms, 'h'}, {minute_ms, 'm'}}) {
    if (ms != 0 && ms % length == 0) return fmt::format("{}{}", ms / length, unit);
  }
  return fmt::format("{}s", static_cast<double>(ms) / second_ms);
}

void confirm(const Arguments& arguments, std::string_view question) {
  if (arguments.has(yes_option.name)) return;
  fmt::print(stderr, "{} [y/N] ", for_terminal(question).text);
  std::array<char, 16> line{};
  if (std::fgets(line.data(), line.size(), stdin) == nullptr) {
    fmt::print(stderr, "\n");
    refuse("Nothing was changed, as no answer came. In a script, add --yes.");
  }
  const std::string answer = to_lower(trim(line.data()));
  if (answer != "y" && answer != "yes") refuse("Nothing was changed");
}

}  // namespace nilas::cli
