#include "base/ids.h"

#include <cctype>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <openssl/rand.h>

#include "base/error.h"

namespace nilas {

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  invariant(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1);
  return bytes;
}

std::string random_uuid() {
  thread_local boost::uuids::random_generator generator;
  return to_string(generator());
}

bool is_uuid(std::string_view text) {
  return std::ranges::equal(text, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"),
                            [](unsigned char c, char form) { return form == '-' ? c == '-' : std::isxdigit(c) != 0; });
}

}  // namespace nilas
