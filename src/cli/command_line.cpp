#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "base/version.h"

namespace nilas::cli {
namespace {

std::string variable_for(std::string_view flag) {
  std::string name = "NILAS_";
  for (const unsigned char c : flag.substr(2)) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

void add_option(CLI::App& app, const Command& command, const Option& option) {
  const std::string name(option.name);
  const std::string help(option.help);
  CLI::Option* added = option.takes == Takes::nothing ? app.add_flag(name, help) : app.add_option(name, help);
  added->required(option.takes == Takes::required_value);
  if (option.takes == Takes::values)
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args(!name.starts_with('-'));
  if (option.takes == Takes::values && command.reads_environment) added->delimiter(',');
  if (!option.fallback.empty()) added->default_str(std::string(option.fallback));
  if (command.reads_environment) added->envname(variable_for(option.name));
}

Arguments collect(const CLI::App& app, const Command& command) {
  std::map<std::string_view, std::vector<std::string>> given;
  for (const Option& option : command.options) {
    const CLI::Option& parsed = *app.get_option(std::string(option.name));
    std::vector<std::string>& values = given[option.name] = parsed.results();
    if (option.takes == Takes::nothing && !values.empty() && !parsed.as<bool>()) values.clear();
    if (values.empty() && !option.fallback.empty()) values.emplace_back(option.fallback);
  }
  return Arguments(std::move(given));
}

void add_command(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) add_option(app, command, option);
  std::string footer = "Examples:";
  for (const std::string_view line : split(command.examples, '\n')) footer += fmt::format("\n  {}", line);
  app.footer(footer);
  app.callback([&] { command.run(collect(app, command)); });
}

/// When the noun or the verb is missing or unknown, lists those that there are.
std::string usage_failure(const CLI::App* app, const CLI::Error& error) {
  const CLI::App* reached = app;
  while (!reached->get_subcommands().empty()) reached = reached->get_subcommands().front();
  if (reached->get_require_subcommand_min() == 0) return CLI::FailureMessage::simple(app, error);
  const std::vector<std::string> rest = reached->remaining();
  return (rest.empty() ? "" : fmt::format("nilas: There is no command '{}'.\n\n", printable(rest.front()))) +
         app->help();
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets a variable.
  return value != nullptr && !trim(value).empty() ? std::optional(std::string(trim(value))) : std::nullopt;
}

int run_command_line(std::span<const CommandGroup> groups, int argc, char** argv) {
  CLI::App app("Nilas, a self-hosted table store for Apache Iceberg.", "nilas");
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", fmt::format("nilas {}", version()));
  app.require_subcommand(1);
  app.failure_message(usage_failure);
  for (const CommandGroup& group : groups) {
    const std::string name(group.noun);
    CLI::App* existing = app.get_subcommand_no_throw(name);
    CLI::App& noun = existing != nullptr ? *existing : *app.add_subcommand(name, std::string(group.summary));
    for (const Command& command : group.commands) {
      if (!command.verb.empty()) noun.require_subcommand(1);
      add_command(
          command.verb.empty() ? noun : *noun.add_subcommand(std::string(command.verb), std::string(command.summary)),
          command);
    }
  }
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    fmt::println(stderr, "nilas: {}", printable(error.what()));
    return 1;
  }
}

}  // namespace nilas::cli
