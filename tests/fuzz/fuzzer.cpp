#include "fuzzer.h"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

/// Puts the seeds into the corpus, when the last argument is one.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  for (int number = 0; const std::string& seed : nilas::fuzz::seeds()) {
    nilas::invariant(nilas::fuzz::exercise(seed));
    std::ofstream(corpus / fmt::format("seed-{}", number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  nilas::fuzz::exercise({bytes, size});
  return 0;
}
