#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Commands as plain values, so that only command_line.cpp includes the parser.
namespace nilas::cli {

enum class Takes : std::uint8_t { nothing, value, required_value, values };

struct Option {
  /// `--name`, or NAME for a positional argument.
  std::string_view name;
  std::string_view help;
  Takes takes = Takes::value;
  std::string_view fallback;
};

/// What was given for each option, by its name.
class Arguments {
 public:
  explicit Arguments(std::map<std::string_view, std::vector<std::string>> given) : given_(std::move(given)) {}

  [[nodiscard]] const std::vector<std::string>& values(std::string_view name) const { return given_.at(name); }
  [[nodiscard]] bool has(std::string_view name) const { return !values(name).empty(); }
  /// For an option that is required or has a fallback.
  [[nodiscard]] const std::string& value(std::string_view name) const { return values(name).at(0); }
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const {
    return has(name) ? std::optional(value(name)) : std::nullopt;
  }

 private:
  std::map<std::string_view, std::vector<std::string>> given_;
};

struct Command {
  /// Empty in a group's only command, such as `serve`.
  std::string_view verb;
  std::string_view summary;
  std::vector<Option> options;
  /// Whole command lines, one a line.
  std::string_view examples;
  /// Fails by throwing.
  void (*run)(const Arguments&);
  /// Whether `--some-flag` can also be set as NILAS_SOME_FLAG.
  bool reads_environment = false;
};

struct CommandGroup {
  std::string_view noun;
  std::string_view summary;
  std::vector<Command> commands;
};

/// The value of an environment variable; a blank one counts as unset.
std::optional<std::string> environment(const char* name);

}  // namespace nilas::cli
