#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nilas {

/// Bytes from the cryptographic generator, fit for secrets.
std::string random_bytes(std::size_t count);
/// A version 4 UUID in lower case.
std::string random_uuid();
/// Whether `text` has a UUID's 8-4-4-4-12 form, in either case.
bool is_uuid(std::string_view text);

}  // namespace nilas
