#pragma once

#include "migration/files.h"

namespace nilas::migration {

/// A file as the table's metadata describes it.
struct SourceFile {
  std::string uri;
  /// In lower case.
  std::string format;
  std::int64_t size = 0;
  std::int64_t rows = 0;
};

/// The bytes of a file, checked as far as its format allows: its size, the marks at its ends and, for Parquet, its
/// footer, its number of rows, and each page's header and checksum. This, or the stream before it gives the bytes that
/// are at fault, throws `not_found` or `corrupt`, naming the file.
remote::Stream read_checked(Files& files, const SourceFile& file);

[[noreturn]] void fail_damaged(std::string_view uri, std::string_view cause);

}  // namespace nilas::migration
