#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

/// What each fuzzer defines. A finding is a crash, a sanitizer's report, a hang, too much memory, or any exception that
/// leaves `exercise`.
namespace nilas::fuzz {

/// Valid inputs to start from. Each is checked to be accepted.
std::vector<std::string> seeds();
/// Whether the input was accepted.
bool exercise(std::string_view input);

/// False when `step` refuses its input, which is the only way in which it may fail.
template <typename Step>
bool accepted(const Step& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.kind() >= ErrorKind::state_unknown) throw;
    return false;
  }
}

}  // namespace nilas::fuzz
