#include "worker/context.h"

#include <cstdlib>
#include <mutex>

#include <unistd.h>

#include "base/error.h"

namespace nilas::worker {

void report(const protocol::Event& event) {
  static std::mutex turn;
  const std::string frame = protocol::encode(event);
  const std::scoped_lock held(turn);
  for (std::string_view left = frame; !left.empty();) {
    const ssize_t written = ::write(STDOUT_FILENO, left.data(), left.size());
    // Nobody is listening any more.
    if (written < 0) std::_Exit(EXIT_FAILURE);
    left.remove_prefix(written);
  }
}

void rethrow_naming(std::string_view uri) {
  try {
    throw;
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && ours->kind() == ErrorKind::unsupported) {
      fail(ErrorKind::unsupported, "The file {} cannot be read exactly: {}.", uri, error.what());
    }
    fail(ErrorKind::corrupt, "Cannot read {}: {}", uri, error.what());
  }
}

}  // namespace nilas::worker
