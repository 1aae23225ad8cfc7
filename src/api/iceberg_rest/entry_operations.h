#pragma once

#include "api/call.h"
#include "catalog/entry.h"

/// The operations that are the same for tables and views.
namespace nilas::api::iceberg_rest {

template <catalog::EntryKind Kind>
struct EntryOperations {
  static http::Response list(Call& call);
  static http::Response exists(Call& call);
  /// Into the trash, with or without `purgeRequested`: Spark sends the same request for both.
  static http::Response drop(Call& call);
  static http::Response rename(Call& call);
  static http::Response register_existing(Call& call);
  /// Answers a repeat of a request whose reply was the loaded entry.
  static http::Response replay_load(Call& call, std::string_view id);
};

using Tables = EntryOperations<catalog::EntryKind::table>;
using Views = EntryOperations<catalog::EntryKind::view>;

}  // namespace nilas::api::iceberg_rest
