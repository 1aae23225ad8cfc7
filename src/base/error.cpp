#include "base/error.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>

namespace nilas {

void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args args) {
  throw Error(kind, fmt::vformat(format, args));
}

void fail_errno(std::string_view action, std::string_view subject) {
  const int code = errno;
  fail(code == ENOSPC || code == EDQUOT ? ErrorKind::disk_full : ErrorKind::internal, "Cannot {} {}: {}", action,
       subject, std::generic_category().message(code));
}

void invariant(bool holds, std::source_location where) {
  if (holds) return;
  fmt::println(stderr, "Broken invariant at {}:{} in {}", where.file_name(), where.line(), where.function_name());
  std::abort();
}

}  // namespace nilas
