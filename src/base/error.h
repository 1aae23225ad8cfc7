#pragma once

#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>

#include <fmt/base.h>

namespace nilas {

/// What went wrong, in terms that each protocol maps to its wire errors in one place.
enum class ErrorKind : std::uint8_t {
  // The request cannot succeed as it stands. Nothing changed.
  invalid,
  too_large,
  unsupported,
  no_such_route,
  method_not_allowed,

  // The caller is not known, or is not allowed.
  unauthenticated,
  unknown_key,
  bad_signature,
  clock_skew,
  expired_token,
  forbidden,

  not_found,
  no_such_bucket,
  no_such_namespace,
  no_such_table,
  no_such_view,
  no_such_object,
  no_such_upload,
  no_such_plan,
  no_such_plan_task,
  already_exists,
  not_empty,

  // A transfer was refused.
  bad_digest,
  incomplete_body,
  timed_out,
  precondition_failed,
  bad_range,
  bad_part,
  bad_part_order,
  part_too_small,

  /// The commit was not applied; the client may reload and try again.
  commit_failed,
  /// The write may or may not have been applied; the client must not clean up after it.
  state_unknown,

  // The server's own trouble. Nothing changed.
  overloaded,
  disk_full,
  corrupt,
  internal,
};

/// The one exception type. Its message is shown to users: it names the cause and holds no secret.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

[[noreturn]] void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw_error(kind, format.get(), fmt::make_format_args(args...));
}

/// Refuses the caller's input as `invalid`.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(ErrorKind::invalid, format.get(), fmt::make_format_args(args...));
}

/// Throws for the current `errno`, as "Cannot ACTION SUBJECT: REASON".
[[noreturn]] void fail_errno(std::string_view action, std::string_view subject);

/// Stops the process when an invariant is broken, in release builds too. Client input never reaches it.
void invariant(bool holds, std::source_location where = std::source_location::current());

}  // namespace nilas
