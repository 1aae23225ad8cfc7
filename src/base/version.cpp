#include "base/version.h"

namespace nilas {

std::string_view version() {
  return NILAS_VERSION;
}

}  // namespace nilas
