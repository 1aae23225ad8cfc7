#pragma once

#include <string>

#include <gmock/gmock.h>

#include "base/error.h"

namespace nilas {

/// Matches a callable that throws an Error of this kind whose message holds `fragment`.
inline auto refused(ErrorKind kind, const std::string& fragment) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::kind, kind),
                                               testing::Property(&Error::what, testing::HasSubstr(fragment))));
}

}  // namespace nilas
