#include "cli/completion.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

void print_script(const Arguments& arguments) {
  static const std::map<std::string, std::string_view> scripts{
      {"bash", R"sh(_nilas() { mapfile -t COMPREPLY < <(nilas __complete "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _nilas nilas
)sh"},
      {"zsh", R"sh(_nilas() { compadd -- ${(f)"$(nilas __complete "${(@)words[2,CURRENT]}")"} || _files; }
compdef _nilas nilas
)sh"},
      {"fish",
       R"sh(complete -c nilas -f -a '(nilas __complete (commandline -opc)[2..] (commandline -ct | string collect -a))'
)sh"}};
  const auto script = scripts.find(to_lower(arguments.value("SHELL")));
  if (script == scripts.end()) refuse("The shell must be bash, zsh or fish, not '{}'", arguments.value("SHELL"));
  print_verbatim(script->second);
}

/// Only those that a shell takes as they are. None when the server cannot be asked.
std::set<std::string> names_on_server(std::string_view placeholder, const std::string& start) {
  std::set<std::string> names;
  if (placeholder != "TABLE" && placeholder != "BUCKET" && placeholder != "NAMESPACE") return names;
  try {
    const json::object found =
        Client(Arguments({{"--endpoint", {}}, {"--data", {}}}))
            .get(target("/nilas/v1/resources", {}, {{"kind", to_lower(placeholder)}, {"search", start}}));
    for (const json::value& item : found.at("items").as_array()) {
      if (const std::string name(item.at("name").as_string()); shell_word(name) == name) names.insert(name);
    }
  } catch (const Error&) {
    names.clear();
  }
  return names;
}

/// `rest` are the words after the command's own.
std::set<std::string> arguments_of(const Command& command, std::span<const std::string> rest) {
  if (rest.back().starts_with('-')) {
    std::set<std::string> flags{"--help"};
    for (const Option& option : command.options) flags.emplace(option.name);
    return flags;
  }
  return rest.size() == 1 && !command.options.empty() ? names_on_server(command.options.front().name, rest.back())
                                                      : std::set<std::string>();
}

}  // namespace

void print_completions(std::span<const CommandGroup> groups, std::span<const std::string> words) {
  std::set<std::string> candidates;
  for (const CommandGroup& group : groups) {
    if (words.size() == 1) candidates.emplace(group.noun);
    if (words.size() < 2 || words[0] != group.noun) continue;
    for (const Command& command : group.commands) {
      if (command.verb.empty()) {
        candidates.merge(arguments_of(command, words.subspan(1)));
      } else if (words.size() == 2) {
        candidates.emplace(command.verb);
      } else if (words[1] == command.verb) {
        candidates.merge(arguments_of(command, words.subspan(2)));
      }
    }
  }
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(words.back())) print_line(candidate);
  }
}

CommandGroup completion_commands() {
  return {"completion",
          "Print a script with which your shell completes commands, flags and table names",
          {{.options = {{"SHELL", "bash, zsh or fish", Takes::required_value}},
            .examples = "eval \"$(nilas completion bash)\"\nnilas completion fish | source",
            .run = print_script}}};
}

}  // namespace nilas::cli
