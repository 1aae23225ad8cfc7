#include "cli/table_syntax.h"

#include <array>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/schema.h"
#include "iceberg/transform.h"

namespace nilas::cli {
namespace {

constexpr std::size_t deepest_type = 50;

constexpr auto type_aliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"bigint", "long"},
                                                                  {"bool", "boolean"},
                                                                  {"blob", "binary"},
                                                                  {"bytes", "binary"},
                                                                  {"char", "string"},
                                                                  {"datetime", "timestamp"},
                                                                  {"integer", "int"},
                                                                  {"numeric", "decimal"},
                                                                  {"real", "float"},
                                                                  {"smallint", "int"},
                                                                  {"text", "string"},
                                                                  {"timestamp_ltz", "timestamptz"},
                                                                  {"timestamp_ntz", "timestamp"},
                                                                  {"tinyint", "int"},
                                                                  {"varchar", "string"}});

/// Reads words, quoted names and punctuation off the front of a text.
class Words {
 public:
  Words(std::string_view text, std::string_view what) : rest_(trim(text)), what_(what) {}

  /// Takes that keyword or mark if it comes next.
  bool take(std::string_view wanted) {
    const std::size_t length = std::max<std::size_t>(word_length(), 1);
    if (!equals_ignoring_case(rest_.substr(0, length), wanted)) return false;
    rest_ = trim(rest_.substr(length));
    return true;
  }

  /// Arguments are joined by commas, and may end in one of their own.
  bool take_commas() {
    bool taken = false;
    while (take(",")) taken = true;
    return taken;
  }

  void expect(std::string_view wanted) {
    if (!take(wanted)) stop(fmt::format("'{}'", wanted));
  }

  void expect_end() const {
    if (!rest_.empty()) stop("a comma");
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  /// A bare word, or anything in quotes or backticks, where a doubled one stands for itself.
  std::string word(std::string_view wanted) {
    std::string text(rest_.substr(0, word_length()));
    std::size_t length = text.size();
    if (length == 0) {
      if (rest_.empty() || !quotes.contains(rest_.front())) stop(wanted);
      const char quote = rest_.front();
      while (rest_.substr(length).starts_with(quote)) {
        const std::size_t end = rest_.find(quote, length + 1);
        if (end == std::string_view::npos) stop("a closing quote");
        text += rest_.substr(length + 1, end - length);
        length = end + 1;
      }
      text.pop_back();
    }
    rest_ = trim(rest_.substr(length));
    return text;
  }

 private:
  static constexpr std::string_view quotes = "`\"'";

  [[nodiscard]] std::size_t word_length() const {
    return std::min(rest_.find_first_of(" \t\r\n,:()[]<>`\"'"), rest_.size());
  }

  [[noreturn]] void stop(std::string_view wanted) const {
    refuse("In {}, {} is needed {}", what_, wanted, rest_.empty() ? "at the end" : fmt::format("at: {}", rest_));
  }

  std::string_view rest_;
  std::string_view what_;
};

/// What follows in round or square brackets, if anything does.
std::vector<std::string> parameters(Words& words) {
  const bool square = words.take("[");
  std::vector<std::string> found;
  if (!square && !words.take("(")) return found;
  do {
    found.push_back(words.word("a value"));
  } while (words.take(","));
  words.expect(square ? "]" : ")");
  return found;
}

std::string primitive_type(Words& words, std::string name) {
  for (const auto& [alias, meaning] : type_aliases) {
    if (name == alias) name = meaning;
  }
  if (name == "double") words.take("precision");
  if (name == "timestamp" && words.take("with")) {
    words.expect("time");
    words.expect("zone");
    return "timestamptz";
  }
  std::vector<std::string> given = parameters(words);
  // Iceberg's strings have no length.
  if (given.empty() || name == "string") return name;
  if (name == "decimal" && given.size() == 1) given.emplace_back("0");
  return name == "fixed" ? fmt::format("fixed[{}]", join(given, ",")) : fmt::format("{}({})", name, join(given, ","));
}

class ColumnReader {
 public:
  explicit ColumnReader(std::string_view text) : words_(text, "the columns") {}

  json::object schema() {
    const bool enclosed = words_.take("(");
    json::object result = structure(0);
    if (enclosed) words_.expect(")");
    words_.expect_end();
    return result;
  }

 private:
  json::object structure(std::size_t depth) {
    json::array fields;
    do {
      fields.emplace_back(field(depth));
    } while (words_.take_commas() && !words_.at_end());
    return {{"type", "struct"}, {"fields", std::move(fields)}};
  }

  json::object field(std::size_t depth) {
    const std::string name = words_.word("a column's name");
    words_.take(":");
    json::object result{{"id", ++last_id_}, {"name", name}, {"type", type(name, depth)}, {"required", is_required()}};
    if (words_.take("comment")) result["doc"] = words_.word("the comment");
    return result;
  }

  bool is_required() {
    if (!words_.take("not")) return words_.take("required");
    words_.expect("null");
    return true;
  }

  json::value type(const std::string& column, std::size_t depth) {
    if (depth > deepest_type) refuse("Types can be nested {} deep at most", deepest_type);
    const std::string name = to_lower(words_.word("a type for " + column));
    if (name != "struct" && name != "map" && name != "list" && name != "array") {
      return json::value(primitive_type(words_, name));
    }
    words_.expect("<");
    json::object nested;
    if (name == "struct") {
      nested = structure(depth + 1);
    } else if (name == "map") {
      nested = {{"type", "map"}, {"key-id", ++last_id_}, {"key", type(column, depth + 1)}};
      words_.expect(",");
      add_member(nested, "value", column, depth);
    } else {
      nested["type"] = "list";
      add_member(nested, "element", column, depth);
    }
    words_.expect(">");
    return nested;
  }

  void add_member(json::object& nested, const std::string& member, const std::string& column, std::size_t depth) {
    nested[member + "-id"] = ++last_id_;
    nested[member] = type(column, depth + 1);
    nested[member + "-required"] = is_required();
  }

  Words words_;
  std::int32_t last_id_ = 0;
};

struct Term {
  std::int32_t source_id;
  std::string transform;
  /// As Iceberg's own library would name the partition field.
  std::string name;
};

/// COLUMN or TRANSFORM(COLUMN), where a width or a number of buckets may stand on either side of the column.
Term read_term(Words& words, const iceberg::Schema& schema) {
  std::string column = words.word("a column");
  std::string transform = "identity";
  std::vector<std::string> given = parameters(words);
  if (!given.empty()) {
    transform = to_lower(column);
    if (transform.ends_with('s')) transform.pop_back();
    if (given.size() == 2 && !parse_integer(given.front())) std::swap(given.front(), given.back());
    column = given.back();
  }
  const std::string text = given.size() > 1 ? fmt::format("{}[{}]", transform, given.front()) : transform;
  if (given.size() > 2 || iceberg::parse_transform(text).kind == iceberg::TransformKind::unknown) {
    refuse("A transform is year(C), month(C), day(C), hour(C), bucket(N, C) or truncate(N, C), not {}({})", transform,
           join(given, ", "));
  }
  const iceberg::Field* source = schema.find(column);
  if (source == nullptr) refuse("The table has no column '{}'", column);
  if (transform == "identity") return {source->id, text, column};
  return {source->id, text, column + '_' + (transform == "truncate" ? "trunc" : transform)};
}

json::array read_terms(std::string_view text, std::string_view what, const json::object& schema,
                       json::object (*finish)(Words&, const Term&)) {
  const iceberg::Schema parsed = iceberg::parse_schema(schema);
  Words words(text, what);
  json::array fields;
  while (!words.at_end()) {
    fields.emplace_back(finish(words, read_term(words, parsed)));
    if (!words.take_commas()) words.expect_end();
  }
  return fields;
}

json::object partition_field(Words& /*words*/, const Term& term) {
  return {{"source-id", term.source_id}, {"transform", term.transform}, {"name", term.name}};
}

json::object sort_field(Words& words, const Term& term) {
  const bool descending = !words.take("asc") && words.take("desc");
  bool nulls_first = !descending;
  if (words.take("nulls")) {
    nulls_first = words.take("first");
    if (!nulls_first) words.expect("last");
  }
  return {{"source-id", term.source_id},
          {"transform", term.transform},
          {"direction", descending ? "desc" : "asc"},
          {"null-order", nulls_first ? "nulls-first" : "nulls-last"}};
}

}  // namespace

json::object parse_columns(std::string_view text) {
  return ColumnReader(text).schema();
}

json::object parse_partitioning(std::string_view text, const json::object& schema) {
  return {{"fields", read_terms(text, "the partitioning", schema, partition_field)}};
}

json::object parse_ordering(std::string_view text, const json::object& schema) {
  const json::array fields = read_terms(text, "the sort order", schema, sort_field);
  return {{"order-id", fields.empty() ? 0 : 1}, {"fields", fields}};
}

}  // namespace nilas::cli
